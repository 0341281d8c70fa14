// Every kind of problem. The pages, the terminal, the webhook and the metrics all read this list.

export const SEVERITIES = ['critical', 'warning'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface ProblemKind {
  title: string;
  severity: Severity;
  /** What to do, where whoever found the problem gives no advice of its own. */
  advice: string;
  /** Completes "It clears when …". */
  clears: string;
}

const kind =
  (severity: Severity) =>
  (title: string, clears: string, advice: string): ProblemKind => ({ title, severity, advice, clears });
const critical = kind('critical');
const warning = kind('warning');

const PROBED_AGAIN = 'the probe that found it runs clean';
const COUNTED_AGAIN = "the card's agent, or a newer dump, no longer reports it";
const RESET = 'Drain the card, and reset it or reboot its host.';

export const PROBLEM_KINDS = {
  corruption: critical('Corrupt memory', PROBED_AGAIN, 'Do not trust results from this card, and probe it again.'),
  'card-lost': critical(
    'Card lost',
    'the driver answers for the card again',
    'Reboot the host, and reseat the card if it happens again.',
  ),
  'row-remap-failed': critical(
    'Row remapping failed',
    COUNTED_AGAIN,
    'Take the card out of service, and ask its vendor for a replacement.',
  ),
  'ecc-uncorrectable': critical('Uncorrectable ECC errors', COUNTED_AGAIN, RESET),
  xid: critical(
    'The driver reports a fault of the card',
    COUNTED_AGAIN,
    `Look for "Xid" in the kernel's log. ${RESET}`,
  ),
  'driver-broken': critical(
    'Driver broken',
    'the driver lists its cards again',
    'Run `tare doctor` on the host. After an upgrade of driver or kernel, reboot it.',
  ),
  'card-missing': critical(
    'Card missing',
    'a host lists the card again, or you retire it',
    'If it was taken out, retire it. If not, see whether lspci on its host still shows it.',
  ),
  'duplicate-agent': critical(
    'Several machines on one join file',
    'only one of them still sends heartbeats',
    'Give each machine its own join file with `tare enroll NAME --out FILE`, and run one agent on each.',
  ),
  'host-silent': warning(
    'Host silent',
    'a heartbeat arrives, or you retire the host',
    'Check that the machine is up, that its agent runs, and that it reaches the broker. If it is gone for good, retire it.',
  ),
  regression: warning('Regression', 'no present card shows half of the loss any more', 'Probe again to confirm it.'),
  'probe-failed': warning(
    'A probe failed',
    'that probe works again',
    'Run `tare doctor` on the host, then probe again.',
  ),
  'row-remap-pending': warning('Row remapping pending', COUNTED_AGAIN, RESET),
  'page-retirement-pending': warning('Page retirement pending', COUNTED_AGAIN, RESET),
  'pages-retired': warning(
    'Many pages retired',
    COUNTED_AGAIN,
    "Ask the card's vendor whether it is due for a replacement.",
  ),
  'ecc-rising': warning(
    'Corrected ECC errors rising',
    COUNTED_AGAIN,
    'Watch the card: uncorrectable errors often follow.',
  ),
  throttling: warning('Lasting throttling', COUNTED_AGAIN, "Check the card's fans, airflow and power supply."),
  'job-fault': warning(
    "A job's own fault",
    COUNTED_AGAIN,
    "The card is not to blame. The job's owner should debug it.",
  ),
  spill: warning('Spills into host RAM', PROBED_AGAIN, 'Size jobs by usable memory.'),
  'slow-segment': warning(
    'Slow segment',
    PROBED_AGAIN,
    'Keep jobs that are bound by bandwidth within the full-speed size.',
  ),
  throttled: warning('Throttled during a probe', PROBED_AGAIN, "Check the card's fans, airflow and power supply."),
  'narrow-link': warning('Narrow PCIe link', PROBED_AGAIN, 'Reseat the card, or move it to a slot with all its lanes.'),
  'api-cap': warning('Capped by the API', PROBED_AGAIN, 'Look for a limit in the environment, or try another API.'),
  'above-physical-limit': warning('Implausible speed', PROBED_AGAIN, 'Do not compare this figure.'),
  'duplicate-id': warning(
    'Shares its id',
    'only one card of that id is present',
    'Look for a cloned machine or a copied file. If one of the two is no card of yours, retire it.',
  ),
  'agent-problem': warning(
    'The agent has trouble',
    'the agent stops reporting it',
    "See the agent's log on that host.",
  ),
  'wrong-clock': warning(
    'Wrong clock',
    "the host's clock is within two minutes of the hub's",
    'Turn on time synchronization there, as with timedatectl set-ntp true.',
  ),
  rejected: warning(
    'Rejected messages',
    'none has been rejected for a week',
    '`tare rejects` gives each reason, and the agent keeps such reports in its folder rejected/.',
  ),
  'never-measured': warning(
    'Never measured',
    'a probe measures it',
    'Run `tare doctor` on the host: it says what is missing.',
  ),
  'long-busy': warning(
    'Too busy to measure',
    'the card has a clean run',
    'Run `tare agent --once --join FILE` as a job of your scheduler, or leave the card idle for a few minutes. Its health is still watched.',
  ),
};
export type ProblemCode = keyof typeof PROBLEM_KINDS;
/** Within a severity, in the order in which they are listed. */
export const PROBLEM_CODES = Object.keys(PROBLEM_KINDS) as ProblemCode[];

/** Findings that tell of a run or of an API, and are nothing to mend. */
const NOTES = new Map([
  ['allocation-cap', 'Buffer size capped'],
  ['limit-not-enforced', 'Limit not enforced'],
  ['host-fallback', 'Driver falls back to host RAM'],
  ['busy', 'Busy'],
  ['interrupted', 'Interrupted'],
  ['display', 'Drives a display'],
  ['lower-bound', 'Lower bound'],
]);

/** Null for a finding that is no problem. A newer agent's code is a warning, so that it is not passed over in silence. */
export function problemKindOf(code: string): ProblemKind | null {
  if (Object.hasOwn(PROBLEM_KINDS, code)) return PROBLEM_KINDS[code as ProblemCode];
  return NOTES.has(code)
    ? null
    : warning(code, 'it is no longer reported', "Upgrade the hub, which does not know this agent's finding.");
}

export function titleOfFinding(code: string): string {
  return problemKindOf(code)?.title ?? NOTES.get(code) ?? code;
}
