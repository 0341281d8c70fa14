import { describeFault, type ProbeOptions, type ProbeRun, surveyHost } from '@tare/probes';
import { OperationError } from '@tare/schema';
import { Outbox, type OutboxOptions } from './outbox.ts';
import type { Sender } from './sender.ts';
import { isInsideWindows, type TimeWindow } from './windows.ts';

interface FlushOptions extends OutboxOptions {
  waitSeconds: number;
}

export interface OnceOptions extends FlushOptions {
  probeOptions: ProbeOptions;
  windows: TimeWindow[];
  heartbeatSeconds: number;
}

async function awaitReceipts(sender: Sender, { link, signal, waitSeconds }: FlushOptions): Promise<void> {
  const { spool } = sender;
  const countOf = (count: number): string => `${count} ${spool.kind.noun}${count === 1 ? '' : 's'}`;
  await sender.deliver(waitSeconds * 1000, signal);

  spool.save();
  const waiting = spool.keys().length;
  if (waiting > 0) {
    const cause = link.outage() ?? sender.problem.current ?? 'the coordinator has not answered';
    const fate =
      spool.unsavedCount() > 0
        ? `The disk would not take ${countOf(spool.unsavedCount())}: make room in ${spool.dir} and measure again`
        : `The spool in ${spool.dir} keeps what is waiting, and \`tare agent --join FILE --flush\` delivers it`;
    throw new OperationError(`no receipt for ${countOf(waiting)}: ${cause}. ${fate}`);
  }
  if (sender.rejectedCount > 0) {
    throw new OperationError(`${countOf(sender.rejectedCount)} rejected, and kept in ${spool.rejectedDir}`);
  }
}

/** Delivers the reports and the usage that wait, and measures nothing. Resolves with the number of reports stored. */
export async function flushSpool(options: FlushOptions): Promise<number> {
  const outbox = new Outbox(options);
  try {
    await awaitReceipts(outbox.sender, options);
    await awaitReceipts(outbox.usageSender, options);
    return outbox.sender.storedCount;
  } finally {
    outbox.stop();
  }
}

/** Measures now, with no wait for idleness: a busy card is still left alone. Resolves once the spool is empty. */
export async function probeOnce(options: OnceOptions): Promise<ProbeRun> {
  const { probeOptions, windows, heartbeatSeconds, link } = options;
  const outbox = new Outbox(options);
  try {
    const survey = await surveyHost(probeOptions);
    const status = { survey, activity: 'ran once', once: true, intervalSeconds: heartbeatSeconds };
    const sendHeartbeat = (): void => outbox.sendHeartbeat(status);
    link.onNotice((notice) => notice.type === 'ready' && sendHeartbeat());
    sendHeartbeat();

    const obstacle = isInsideWindows(windows, new Date())
      ? outbox.spool.reasonNotToMeasure()
      : 'it is outside every --window';
    const run = obstacle ? null : await outbox.measure(probeOptions);
    if (run) survey.faults = run.faults;
    for (const fault of survey.faults) options.log.warn({ code: fault.code }, describeFault(fault));
    await awaitReceipts(outbox.sender, options);
    sendHeartbeat();
    if (!run) throw new OperationError(`nothing was measured: ${obstacle}`);
    return run;
  } finally {
    outbox.stop();
  }
}
