import { describeOutcome, type ProbeOptions } from '@tare/probes';
import { API_LABELS, type DeviceInfo } from '@tare/schema';
import { printable, printNote } from '../output.ts';

const BAR_CELLS = 12;

export interface ProgressDisplay extends Required<Pick<ProbeOptions, 'onProgress' | 'onReport'>> {
  clear(): void;
}

/** The address tells like cards apart. */
const withAddress = ({ pciAddress }: DeviceInfo, text: string): string => (pciAddress ? `${pciAddress} ${text}` : text);

/** A line for each card and API, once it is done. */
const LOG_DISPLAY: ProgressDisplay = {
  onProgress: () => {},
  onReport: (report) => printNote(withAddress(report.device, describeOutcome(report))),
  clear: () => {},
};

/** A line for each card, which rewrites itself. */
export async function terminalDisplay(terminal: NodeJS.WritableStream): Promise<ProgressDisplay> {
  const { createLogUpdate } = await import('log-update');
  // To hide the cursor, it would take over the signals that stop a run.
  const draw = createLogUpdate(terminal, { showCursor: true });
  const lines = new Map<string, string>();
  const show = (device: DeviceInfo, doneShare: number, text: string): void => {
    const bar = '█'.repeat(Math.floor(doneShare * BAR_CELLS)).padEnd(BAR_CELLS, '░');
    lines.set(device.id, printable(`${bar} ${withAddress(device, text)}`));
    draw([...lines.values()].join('\n'));
  };
  return {
    onProgress: ({ device, deviceName, api, probe, doneCount, totalCount }) =>
      show(device, doneCount / totalCount, `${deviceName} through ${API_LABELS[api]}: ${probe}`),
    onReport: (report) => show(report.device, 1, describeOutcome(report)),
    clear: () => draw.clear(),
  };
}

export async function openProgressDisplay(): Promise<ProgressDisplay> {
  return process.stderr.isTTY ? terminalDisplay(process.stderr) : LOG_DISPLAY;
}
