import type { SetupChoice } from '@tare/analysis';
import {
  answerFit,
  answerFitOnReports,
  type FitAnswer,
  namedFirst,
  parseLabel,
  setupChoiceOf,
  setupParametersOf,
} from '@tare/answers';
import { InputError, type Workload, type WorkloadFields } from '@tare/schema';
import { readWorkload, type SavedWorkload } from '@tare/store';
import type { GlobalOptions } from '../options.ts';
import { printJson } from '../output.ts';
import { askServer } from '../server.ts';
import { withStore } from '../with-store.ts';
import { printFit, printVerification } from './print-fit.ts';
import { readJobFlags, readJobSource, readReportFile } from './read-job.ts';
import { type VerifyFlags, verifyHere } from './verify.ts';

interface FitFlags extends GlobalOptions, WorkloadFields, VerifyFlags, SetupChoice {
  saved?: string;
  all?: boolean;
  reports?: string;
  source?: 'simulated';
  label?: string[];
  server?: string;
  verify?: boolean;
}

async function readBase(path: string | undefined, flags: FitFlags): Promise<Workload | undefined> {
  const { saved, server, dataDir } = flags;
  if (saved === undefined) return path === undefined ? undefined : readJobSource(path, flags);
  if (path !== undefined) throw new InputError('give a workload file or --saved, not both');
  if (!server) return withStore(dataDir, (store) => readWorkload(store, saved).workload);
  return (await askServer<SavedWorkload>(server, `/api/v1/workloads/${encodeURIComponent(saved)}`)).workload;
}

async function ask(workload: Workload, flags: FitFlags): Promise<FitAnswer> {
  const { reports, server, card, label, source, dataDir } = flags;
  const assume = setupChoiceOf(flags);
  if (reports && label) throw new InputError('--label needs the fleet, and so does not go with --reports');
  if (reports) return answerFitOnReports(readReportFile(reports), workload, { card, assume });
  if (server)
    return askServer(server, '/api/v1/fit', {
      query: { card, label, source, ...setupParametersOf(assume) },
      body: workload,
    });
  return withStore(dataDir, (store) =>
    answerFit(store, workload, { card, assume, label: label?.map(parseLabel), simulated: source === 'simulated' }),
  );
}

export async function runFit(path: string | undefined, flags: FitFlags): Promise<void> {
  const workload = await readJobFlags(flags, await readBase(path, flags));
  if (!flags.verify) {
    const stray = (['force', 'software', 'timeout', 'simulate'] as const).find((flag) => flags[flag] !== undefined);
    if (stray) throw new InputError(`--${stray} goes with --verify`);
    const answer = await ask(workload, flags);
    if (flags.json) return printJson(answer);
    const cards = flags.card ? namedFirst(answer.cards, flags.card) : answer.cards;
    return printFit({ ...answer, cards }, Boolean(flags.all || flags.card));
  }
  const answer = await verifyHere(workload, flags.reports ? readReportFile(flags.reports) : null, flags);
  const { outcome, agrees } = answer.verification;
  if (outcome === 'skipped' || outcome === 'failed' || agrees === false) process.exitCode = 1;
  if (flags.json) return printJson(answer);
  printFit(answer, true);
  printVerification(answer.verification);
}
