import { statSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { describeOutcome, flushSpool, type OnceOptions, probeOnce, runAgent } from '@tare/agent';
import { connectAgent, readJoinFile } from '@tare/bus';
import { isFailure } from '@tare/probes';
import { API_LABELS, InputError, messageOf, OperationError, type Report } from '@tare/schema';
import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printJson, printLine, printNote } from '../output.ts';
import { readAgentSettings } from './agent-settings.ts';
import { createLog, exitDespiteDials, shutdownSignal } from './service.ts';

interface RunFlags {
  join: string;
  once?: boolean;
  flush?: boolean;
  wait: number;
  out?: string;
}

/** `--json` and `--out` get what was measured whether or not its receipts come. */
async function runOnce(options: OnceOptions, json: boolean, out?: string): Promise<void> {
  const reports: Report[] = [];
  const saveReports = (): void => {
    try {
      if (out) writeFileSync(out, `${JSON.stringify(reports, null, 2)}\n`);
    } catch (error) {
      throw new InputError(`cannot write ${out}: ${messageOf(error)}`);
    }
  };
  const onReport = (report: Report): void => {
    reports.push(report);
    saveReports();
  };
  // Before the run too, so that a slip in the path does not cost one.
  saveReports();
  const { skipped, faults } = await probeOnce({
    ...options,
    probeOptions: { ...options.probeOptions, onReport },
  }).finally(() => json && printJson(reports));
  for (const { api, reason } of skipped) printNote(`${API_LABELS[api]} skipped: ${reason}`);
  if (!json) for (const report of reports) printLine(`Stored ${report.id}. ${describeOutcome(report)}`);
  if (reports.length === 0) throw new OperationError('no device was found to measure: `tare doctor` says why');
  if (faults.some(isFailure)) process.exitCode = 1;
}

export async function agent(command: Command): Promise<void> {
  const { dataDir, json } = globalOptions(command);
  const flags = command.opts<RunFlags>();
  if (flags.out && !flags.once) throw new InputError('--out goes with --once');
  const settings = readAgentSettings(command);
  const join = readJoinFile(flags.join);
  const log = createLog();
  if (process.platform !== 'win32' && statSync(flags.join).mode & 0o004) {
    log.warn({}, `every user of this machine can read the secret in ${flags.join}: run chmod 600 on it`);
  }
  const link = connectAgent(join, log);
  const signal = shutdownSignal();
  const options = { ...settings, name: join.name, dataDir, link, log, signal, waitSeconds: flags.wait };
  try {
    if (flags.once) {
      await runOnce(options, json, flags.out);
    } else if (flags.flush) {
      const delivered = await flushSpool(options);
      if (json) printJson({ delivered });
      else printLine(`The spool is empty. Reports delivered: ${delivered}.`);
    } else {
      // The agent mostly waits, on a host whose memory is for jobs. V8 would keep a large young heap for speed.
      setFlagsFromString('--optimize-for-size');
      log.info({ agent: join.name, urls: join.urls }, `agent ${join.name} started`);
      await runAgent(options);
      log.info({}, 'stopped');
    }
  } finally {
    await link.close();
    exitDespiteDials();
  }
}
