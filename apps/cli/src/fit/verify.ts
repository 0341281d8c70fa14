import {
  allocationsOf,
  describeUse,
  holds,
  plannedFftOf,
  probesNeededBy,
  usualApi,
  type Verdict,
} from '@tare/analysis';
import { answerFitOnReports, type FitAnswer, hasWords } from '@tare/answers';
import { type CardState, type ProbeOptions, type Rehearsal, rehearseJob, runProbes, surveyHost } from '@tare/probes';
import { type Api, InputError, OperationError, type Report, type Workload } from '@tare/schema';
import { printNote } from '../output.ts';

export interface VerifyFlags {
  card?: string;
  force?: boolean;
  software?: boolean;
  timeout?: number;
  simulate?: string;
}

export type Verification = Rehearsal & {
  name: string;
  deviceId: string;
  api: Api;
  predicted: Verdict;
  headroomBytes: number | null;
  /** Null where the prediction was `unknown`, or there is no outcome to hold it against. */
  agrees: boolean | null;
};

function describeBusy({ device, usedBytes, holders }: CardState): string {
  return `${device.name} is busy: ${describeUse(usedBytes, holders)}`;
}

/** The card to use, or undefined where no monitor lists one and only the APIs can find it. */
function chooseCard(cards: CardState[], reports: Report[] | null, flags: VerifyFlags): CardState | undefined {
  if (cards.length === 0 || flags.software) return undefined;
  const wanted = cards
    .filter(({ device }) => hasWords(device.name ?? '', flags.card ?? ''))
    .filter(({ device }) => reports?.some((report) => report.device.id === device.id) ?? true);
  if (wanted.length === 0) {
    const here = cards.map(({ device }) => `${device.name} (${device.id})`).join(', ');
    throw new OperationError(`none of the cards asked for is in this machine, which has ${here}`);
  }
  const free =
    wanted.find(({ occupancy }) => occupancy === 'idle') ?? wanted.find(({ occupancy }) => occupancy !== 'busy');
  if (free || flags.force) return free ?? wanted[0];
  throw new OperationError(`${wanted.map(describeBusy).join('; ')}. Nothing was allocated: try again when one is idle`);
}

/** Measures only the costs that this job pays. */
async function measure(workload: Workload, card: CardState | undefined, options: ProbeOptions): Promise<Report[]> {
  const isRealNvidia = card?.device.vendor === 'nvidia' && !options.simulateFile;
  const api = workload.api ?? (isRealNvidia ? 'cuda' : undefined);
  printNote(`Measuring ${card?.device.name ?? 'this machine'}…`);
  const { reports, skipped } = await runProbes({
    ...options,
    only: probesNeededBy(workload),
    apis: api && [api],
    deviceIds: card && [card.device.id],
  });
  if (reports.length > 0) return reports;
  const reasons = skipped.map(({ reason }) => `\n  ${reason}`).join('');
  throw new OperationError(`there is no card here to verify on. \`tare doctor\` says more${reasons}`);
}

/** Predicts from `reports`, or from a probe made now, and then makes the job's allocations on that card. */
export async function verifyHere(
  workload: Workload,
  reports: Report[] | null,
  flags: VerifyFlags,
): Promise<FitAnswer & { verification: Verification }> {
  const { force, software, timeout: timeoutSeconds, simulate: simulateFile } = flags;
  const options = { force, software, timeoutSeconds, simulateFile };
  if ((workload.cards ?? 1) !== 1)
    throw new InputError('--verify tries one card, so it takes no job that is spread over several');
  // A job that is past the limits is refused before any card is touched.
  allocationsOf(workload, null);
  const card = chooseCard((await surveyHost(options)).cards, reports, flags);
  const known = reports ?? (await measure(workload, card, options));
  const local = known.filter(({ device }) => !card || device.id === card.device.id);
  const answer = answerFitOnReports(local, workload, { card: card ? undefined : flags.card });
  const [judged] = answer.cards;
  const report = local.find(({ id }) => id === judged?.reportId);
  if (!judged || !report) throw new OperationError(`no card here runs ${workload.api}`);

  const { name, verdict: predicted, headroomBytes } = judged;
  const target = { deviceId: report.device.id, api: judged.api ?? usualApi(report.device.vendor) };
  const { processes, localBytesPerThread } = workload;
  const allocationBytes = allocationsOf(workload, report.memory.largestAllocationBytes);
  const demand = { processes, allocationBytes, localBytesPerThread, fft: plannedFftOf(workload) };
  const rehearsal = await rehearseJob(demand, { ...options, ...target });
  const isSettled = rehearsal.outcome === 'held' || rehearsal.outcome === 'refused';
  const agrees = isSettled && predicted !== 'unknown' ? holds(predicted) === (rehearsal.outcome === 'held') : null;
  return {
    ...answer,
    cards: [judged],
    verification: { name, ...target, predicted, headroomBytes, ...rehearsal, agrees },
  };
}
