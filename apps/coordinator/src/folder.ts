import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Credential, createCredential, credentialOf, type Endpoint, writePrivateFile } from '@tare/bus';
import { decodeText, messageOf, OperationError } from '@tare/schema';

// What the coordinator keeps in the data folder, beside the store.
export const adminTokenFile = (dataDir: string): string => join(dataDir, 'admin-token');
export const usersFile = (dataDir: string): string => join(dataDir, 'nats', 'users.conf');
const seedFile = (dataDir: string): string => join(dataDir, 'coordinator.seed');
const endpointFile = (dataDir: string): string => join(dataDir, 'nats', 'endpoint.json');

const MIN_TOKEN_LENGTH = 16;

export function readIfPresent(path: string): string | null {
  try {
    return existsSync(path) ? decodeText(readFileSync(path)) : null;
  } catch (error) {
    throw new OperationError(`cannot read ${path}: ${messageOf(error)}`);
  }
}

export function save(path: string, content: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writePrivateFile(path, content);
  } catch (error) {
    throw new OperationError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

function keptSecret(path: string, create: () => string): string {
  if (!readIfPresent(path)?.trim()) save(path, `${create()}\n`);
  return readIfPresent(path)?.trim() ?? '';
}

export function adminToken(dataDir: string): string {
  const token = keptSecret(adminTokenFile(dataDir), () => randomBytes(32).toString('base64url'));
  if (token.length >= MIN_TOKEN_LENGTH) return token;
  throw new OperationError(`the token in ${adminTokenFile(dataDir)} is too short: delete the file to get a new one`);
}

export function coordinatorCredential(dataDir: string): Credential {
  const seed = keptSecret(seedFile(dataDir), () => createCredential().seed);
  try {
    return credentialOf(seed);
  } catch {
    throw new OperationError(`${seedFile(dataDir)} is damaged: delete it to get a new one`);
  }
}

/** Where agents reach the broker, as of the last start. Null where there was none. */
export function readEndpoint(dataDir: string): Endpoint | null {
  const text = readIfPresent(endpointFile(dataDir));
  return text ? JSON.parse(text) : null;
}

export function saveEndpoint(dataDir: string, endpoint: Endpoint | null): void {
  if (endpoint) save(endpointFile(dataDir), JSON.stringify(endpoint));
  else rmSync(endpointFile(dataDir), { force: true });
}
