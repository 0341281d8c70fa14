import { describeOutcome, PROBES, type ProbeRun } from '@tare/probes';
import { API_LABELS, type Heartbeat, type ProbeRequest } from '@tare/schema';

/** A card may stay busy for weeks, and whoever asked should hear of it before that. */
const MAX_WAIT_MS = 86_400_000;
const MAX_OUTCOME_LENGTH = 2000;

function describeRuns(runs: ProbeRun[], causes: string[]): string[] {
  const measured = runs.flatMap(({ reports }) => reports.map(describeOutcome));
  if (measured.length > 0) return [...causes, ...measured];
  if (causes.length > 0) return ['Nothing was measured', ...causes];
  if (runs.length === 0) return ['Each card was measured for it before the agent restarted'];
  const skips = runs.flatMap(({ skipped }) =>
    skipped.map(({ api, reason }) => `${API_LABELS[api]} was skipped: ${reason}`),
  );
  return ['Nothing was measured, because no device was found', ...skips];
}

/** The request that the agent is working on, and the last word on the one before. */
export class Requests {
  current: ProbeRequest | null = null;
  finished: Pick<Heartbeat, 'finishedRequestId' | 'requestOutcome'> = { finishedRequestId: null };
  private takenAtMs = 0;
  private runs: ProbeRun[] = [];

  constructor(private readonly allowedProbes = PROBES.map(({ name }) => name)) {}

  /** False for a repeat. Whatever a request says, it only narrows the probes that this agent was started with. */
  take({ id, probes }: ProbeRequest): boolean {
    if (id === this.current?.id || id === this.finished.finishedRequestId) return false;
    this.current = {
      id,
      probes: probes && ['inventory', ...this.allowedProbes.filter((name) => probes.includes(name))],
    };
    this.takenAtMs = performance.now();
    this.runs = [];
    return true;
  }

  /** A run that is under way goes on to its end. A request that this agent never heard of is answered too. */
  cancel(id: string): void {
    if (id === this.current?.id) this.finish('It was cancelled');
    else if (id !== this.finished.finishedRequestId) {
      this.finished = { finishedRequestId: id, requestOutcome: 'Nothing was measured. It was cancelled.' };
    }
  }

  get isOverdue(): boolean {
    return this.current !== null && performance.now() - this.takenAtMs > MAX_WAIT_MS;
  }

  note(request: ProbeRequest | null, run: ProbeRun): void {
    if (request && request === this.current) this.runs.push(run);
  }

  /** `causes` say why not all was measured. */
  finish(...causes: string[]): void {
    if (!this.current) return;
    const sentences = new Set(describeRuns(this.runs, causes));
    const outcome = [...sentences].map((text) => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, '')}.`);
    this.finished = {
      finishedRequestId: this.current.id,
      requestOutcome: outcome.join(' ').slice(0, MAX_OUTCOME_LENGTH),
    };
    this.current = null;
  }
}
