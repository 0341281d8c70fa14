import { countOf, groupBy } from '@tare/analysis';
import { InputError, LastingFault, type Log, messageOf, pause } from '@tare/schema';
import { markDriftNoticed, readNoticedDrift, type Store, transactionWhenFree } from '@tare/store';
import { type DriftEvent, drift } from '../query/drift.ts';
import { OWN_SOURCES } from '../query/filter.ts';
import { describeProblem, type FleetProblem, findProblems, type RankedProblem } from './problems.ts';
import { formatOfAddress, WEBHOOK_BODIES, type WebhookFormat } from './webhook-formats.ts';

const CHECK_EVERY_MS = 60_000;
const ANSWER_WITHIN_MS = 10_000;
/** Slack takes one message a second, which is the least of the three services. */
const BETWEEN_POSTS_MS = 1100;
/** More problems of one kind than this are one post, which names this many. */
const NAMED_PROBLEMS = 3;
/** Far below the 28 KB that Teams takes, and the 4,000 characters that Slack advises. */
const MAX_LINE_LENGTH = 600;
/** A reboot is no news, and after the hub's own pause every host looks silent. */
const SILENCE_TOLD_AFTER_MS = 600_000;

export interface WebhookOptions {
  format?: WebhookFormat;
  signal?: AbortSignal;
  /** Since when the hub has been listening for heartbeats. */
  listeningSinceMs?: number;
}

/** A problem is told once, and again when it becomes critical, outgrows an acknowledgement or comes anew. */
function noticeIdsOf({ id, occurrence, severity, acknowledgement, eventIds }: RankedProblem): string[] {
  if (eventIds && !acknowledgement) return eventIds;
  return [[id, occurrence, severity, acknowledgement?.acknowledgedAtMs].join(' ')];
}

function lineOf({ host, deviceId, message, advice }: FleetProblem): string {
  const place = [host, deviceId].filter(Boolean).join(', ');
  return `${place && `${place}: `}${message} ${advice}`.replace(/\s+/g, ' ').slice(0, MAX_LINE_LENGTH);
}

function textOf(problems: FleetProblem[], event?: DriftEvent): string {
  const [{ severity, title }] = problems as [FleetProblem];
  const unnamed = problems.length - NAMED_PROBLEMS;
  return [
    `Tare, ${severity}: ${title}`,
    ...problems.slice(0, NAMED_PROBLEMS).map(lineOf),
    ...(unnamed > 0 ? [`And ${countOf(unnamed, 'more problem')} of this kind: \`tare problems\` lists them.`] : []),
    ...(event?.stoppedWorkloads.length
      ? [`No longer fit: ${event.stoppedWorkloads.join(', ')}`.slice(0, MAX_LINE_LENGTH)]
      : []),
  ].join('\n');
}

/** Each list is one post. A regression always has its own, with drift's event in it. */
function untoldProblems(store: Store, listeningSinceMs: number): RankedProblem[][] {
  const told = readNoticedDrift(store);
  const isTooSoon = ({ code, sinceMs }: RankedProblem): boolean =>
    code === 'host-silent' && Date.now() - Math.max(sinceMs, listeningSinceMs) < SILENCE_TOLD_AFTER_MS;
  const untold = findProblems(store, { source: OWN_SOURCES, acknowledged: 'false' }).filter(
    (problem) => !isTooSoon(problem) && !noticeIdsOf(problem).some((id) => told.has(id)),
  );
  return [...groupBy(untold, ({ code, severity }) => `${code} ${severity}`).values()].flatMap((same) =>
    same.length > NAMED_PROBLEMS && !same[0]?.eventIds ? [same] : same.map((problem) => [problem]),
  );
}

/** Posts each problem that has not been told yet. One counts as told when the receiver answers 2xx. */
export async function postNewProblems(store: Store, webhookUrl: string, options: WebhookOptions = {}): Promise<void> {
  const {
    format = formatOfAddress(new URL(webhookUrl)),
    signal = new AbortController().signal,
    listeningSinceMs = 0,
  } = options;
  const posts = untoldProblems(store, listeningSinceMs);
  const events = posts.some(([first]) => first?.eventIds)
    ? drift(store, { verdict: ['regression'], limit: Infinity }).items
    : [];
  for (const [index, found] of posts.entries()) {
    if (index > 0 && format !== 'json') await pause(BETWEEN_POSTS_MS, signal);
    if (signal.aborted) return;
    const problems = found.map(describeProblem);
    const event = events.find(({ id }) => id === found[0]?.eventIds?.[0]);
    const response = await fetch(webhookUrl, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(WEBHOOK_BODIES[format](textOf(problems, event), { problems, event })),
      // A followed redirect would turn into a GET, and pass for a delivery.
      redirect: 'manual',
      signal: AbortSignal.timeout(ANSWER_WITHIN_MS),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    await transactionWhenFree(store, () => {
      for (const id of found.flatMap(noticeIdsOf)) markDriftNoticed(store, id);
    });
  }
}

/** The address is a secret, so no message quotes it. */
export function watchProblems(
  store: Store,
  { webhookUrl, format, log }: { webhookUrl: string; format?: WebhookFormat; log: Log },
): { stop(): Promise<void> } {
  const url = URL.canParse(webhookUrl) ? new URL(webhookUrl) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new InputError(
      'the webhook must be an http:// or https:// address, with no user name or password before the host',
    );
  }
  const stopping = new AbortController();
  const options = { format, signal: stopping.signal, listeningSinceMs: Date.now() };
  const problem = new LastingFault(log, 'the webhook works again');
  const watching = (async () => {
    while (!stopping.signal.aborted) {
      try {
        await postNewProblems(store, webhookUrl, options);
        problem.clear();
      } catch (error) {
        problem.raise(
          `the webhook failed, and is tried again each minute: ${messageOf((error as Error).cause ?? error)}`,
        );
      }
      await pause(CHECK_EVERY_MS, stopping.signal);
    }
  })();
  return {
    stop: () => {
      stopping.abort();
      return watching;
    },
  };
}

// Their names in 0.1.0.
export const watchDrift = watchProblems;
export const postNewRegressions = (store: Store, webhookUrl: string, signal?: AbortSignal): Promise<void> =>
  postNewProblems(store, webhookUrl, { signal });
