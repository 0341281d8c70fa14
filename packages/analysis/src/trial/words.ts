import { formatBytes } from '@tare/schema';
import type { TrialSearch } from './search.ts';
import type { Trial } from './trial.ts';

export const TRIAL_LIMITS =
  "A trial shows memory alone. It cannot show speed, another generation's kernels and their work areas, or what a program does that sizes itself from the card's total, which is still this card's.";

type Environment = Record<string, string | undefined>;

const ALLOCATOR_VARIABLES = ['PYTORCH_CUDA_ALLOC_CONF', 'PYTORCH_ALLOC_CONF'];
const KILLED_STATUS = 137;
const NEARLY_FULL_SHARE = 0.95;

function describeFailure({ exitStatus, peakBytes, freeBytes }: Trial): string {
  const failed = `The job failed with status ${exitStatus}, and its output does not say that the card ran out of memory.`;
  if (exitStatus === KILLED_STATUS)
    return `${failed} It was killed, as the system does when the host's own memory runs out.`;
  if (peakBytes > NEARLY_FULL_SHARE * freeBytes)
    return `${failed} It had nearly filled the card, so that is still likely.`;
  return `${failed} It was seen to hold ${formatBytes(peakBytes)} at most. If it succeeds without \`tare try\`, memory is the likely cause.`;
}

function describeSuccess({ usableBytes, peakBytes, reason }: Trial): string {
  const succeeded = `The job succeeded in ${formatBytes(usableBytes)}.`;
  if (peakBytes === 0) return `${succeeded} It was never seen on the card: either it was very brief, or it uses none.`;
  const recovered = reason
    ? ` It ran out of memory on the way and went on, so check that it did the same work: ${reason}`
    : '';
  return `${succeeded} It held up to ${formatBytes(peakBytes)}, with its context.${recovered}`;
}

export function describeTrial(trial: Trial): string {
  const { outcome, usableBytes, reason } = trial;
  switch (outcome) {
    case 'succeeded':
      return describeSuccess(trial);
    case 'out-of-memory':
      return `The job ran out of memory in ${formatBytes(usableBytes)}: ${reason}`;
    case 'failed':
      return describeFailure(trial);
    case 'disturbed':
      return `This run shows nothing: ${reason}. If that was the job's own, as in a container, add --force.`;
    case 'interrupted':
      return 'The job was interrupted, so this run shows nothing.';
  }
}

/** PyTorch's allocator wastes less with this, and gives its cache back under pressure either way. */
export function allocatorAdvice({ outcome, reason }: Trial, env: Environment): string | null {
  const isSet = ALLOCATOR_VARIABLES.some((name) => /expandable_segments:\s*True/.test(env[name] ?? ''));
  if (outcome !== 'out-of-memory' || isSet || !/torch|Tried to allocate/.test(reason ?? '')) return null;
  return 'Try again with PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, with which PyTorch often needs less.';
}

export function notesOnSearch(
  { trials, leastBytes, tooLittleBytes }: TrialSearch,
  cardName: string | null,
  env: Environment,
): string[] {
  const settings = ALLOCATOR_VARIABLES.filter((name) => env[name]);
  return [
    `Tried on ${cardName}: the job succeeded in ${formatBytes(leastBytes)} and not in ${formatBytes(tooLittleBytes)}, each beside a bare context.`,
    ...settings.map((name) => `That was with ${name}=${env[name]}.`),
    ...(trials.some(({ outcome }) => outcome === 'failed')
      ? ['Some runs failed without naming memory, and were taken to have had too little.']
      : []),
    TRIAL_LIMITS,
  ];
}

export function whyUnsettled({ trials, leastBytes, tooLittleBytes }: TrialSearch): string | null {
  const last = trials.at(-1)?.outcome;
  if (last === 'disturbed' || last === 'interrupted') return `the search was ${last}`;
  if (leastBytes === null) return 'the job did not succeed with all the memory that this card can leave it';
  return tooLittleBytes === null
    ? 'the job succeeded in every size, so it hardly uses the card or ignores its errors'
    : null;
}
