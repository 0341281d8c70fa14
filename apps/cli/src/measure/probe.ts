import { accessSync, constants, existsSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { describeFault, hasFailure, runProbesKeepingReports } from '@tare/probes';
import { API_LABELS, InputError, messageOf, OperationError, type Report } from '@tare/schema';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printJson, printNote } from '../output.ts';
import { readProbeOptions } from './options.ts';
import { openProgressDisplay } from './progress.ts';

/** Ctrl-Z is among them, since a stopped probe would go on holding the card. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGTSTP'];

/** Checked first, so that a slip in a path does not cost a run. */
function checkWritable(file: string): void {
  try {
    if (existsSync(file) && statSync(file).isDirectory()) throw new Error('it is a folder');
    accessSync(existsSync(file) ? file : dirname(resolve(file)), constants.W_OK);
  } catch (error) {
    throw new InputError(`cannot write ${file}: ${messageOf(error)}`);
  }
}

function save(file: string, reports: Report[]): void {
  try {
    writeFileSync(file, `${JSON.stringify(reports, null, 2)}\n`);
  } catch (error) {
    throw new OperationError(`cannot write ${file}: ${messageOf(error)}`);
  }
}

export async function probe(command: Command): Promise<void> {
  const { json } = globalOptions(command);
  const { out, anonymize } = command.opts<{ out?: string; anonymize?: boolean }>();
  if (out) checkWritable(out);
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.once(name, () => stop.abort(new OperationError('stopped, and all memory is freed')));
  }

  const { onProgress, onReport, clear } = await openProgressDisplay();
  const options = { ...readProbeOptions(command), signal: stop.signal, onProgress, onReport };
  // The catalogue that a printed report needs loads while the driver starts.
  const [run, { printReport }] = await Promise.all([
    runProbesKeepingReports(options).finally(clear),
    import('./print-report.ts'),
  ]);

  const { skipped, faults } = run;
  const reports = anonymize ? (await import('@tare/importers')).anonymizeReports(run.reports) : run.reports;
  for (const { api, reason } of skipped) printNote(`${API_LABELS[api]} skipped: ${reason}.`);
  if (json) printJson(reports);
  else reports.forEach(printReport);
  // Last, where eight cards' reports do not push it off the screen.
  for (const fault of faults) printNote(`\n! ${fault.code}: ${describeFault(fault)}`);
  if (hasFailure(run)) process.exitCode = 1;
  if (reports.length === 0) {
    const cause = faults.length > 0 ? 'nothing was measured' : 'there is no device to probe';
    throw new OperationError(`${cause}. \`tare doctor\` says what is missing`);
  }
  if (out) save(out, reports);
  if ('error' in run) throw run.error;
  if (!json && reports.every(({ device }) => device.kind === 'software')) {
    printNote("\nNo GPU was measured: these figures are a CPU's. `tare doctor` says what is missing.");
  }
}
