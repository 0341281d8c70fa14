import { readFileSync, statSync } from 'node:fs';
import { decodeText, InputError, isAgentName, KiB, messageOf } from '@tare/schema';
import * as z from 'zod';
import { checkNatsUrl, credentialOf } from './endpoint.ts';

const MAX_JOIN_FILE_BYTES = 512 * KiB;

const joinFileSchema = z.object({
  joinVersion: z.literal(1),
  name: z.string().refine(isAgentName, 'not an agent name'),
  urls: z.array(z.string()).min(1),
  ca: z.string().optional(),
  seed: z.string().refine(isSeed, 'not an NKey seed'),
});

/** All that an agent needs to join a fleet. It holds the agent's secret. */
export type JoinFile = Omit<z.output<typeof joinFileSchema>, 'joinVersion'>;

function isSeed(seed: string): boolean {
  try {
    return credentialOf(seed).publicKey.startsWith('U');
  } catch {
    return false;
  }
}

export function formatJoinFile(join: JoinFile): string {
  return `${JSON.stringify({ joinVersion: 1, ...join }, null, 2)}\n`;
}

export function readJoinFile(path: string): JoinFile {
  const refusal = (cause: string): InputError =>
    new InputError(`${path} is not a join file (${cause}): make one with \`tare enroll NAME --out FILE\``);
  let text: string;
  try {
    if (statSync(path).size > MAX_JOIN_FILE_BYTES) throw new Error('it is far too large');
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new InputError(`cannot read the join file ${path}: ${messageOf(error)}`);
  }
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may be the secret.
    throw refusal('it is not JSON');
  }
  const { data, error } = joinFileSchema.safeParse(value);
  if (error) throw refusal(error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}`)[0] ?? '');
  return { name: data.name, urls: data.urls.map(checkNatsUrl), ca: data.ca, seed: data.seed };
}
