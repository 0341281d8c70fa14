import { formatBytes, formatNumber, MiB } from '@tare/schema';
import { type DriverLosses, driverLossesOf } from './driver.ts';
import type { EstimatedCard, EstimateEvidence, Observation } from './evidence.ts';
import { type AssumedSetup, eccShareOf, type SetupChoice } from './setup.ts';
import { type ByteSpan, clampedTo, formatSpan, hull, less, point, type Step, step, widened } from './span.ts';

/** The total that a driver shows, and what it offers programs of that. */
export interface OfferedMemory {
  total: Step;
  offered: Step;
  isReported: boolean;
}

type Sizes = Record<'total' | 'offered', ByteSpan>;

/** Two cards of one model differ by this much, where the rules do not explain their figures. */
const SCATTER_BYTES = 32 * MiB;
const OFFERED = 'Offered to programs';

function sizesOf(memory: ByteSpan, { hidden, reserve }: DriverLosses): Sizes {
  const total = less(memory, hidden);
  return { total, offered: less(total, reserve) };
}

/** What one observation proves, beside what the rules expect of a card in its state. */
function readSizes(seen: Observation, { reserve }: DriverLosses, expected: Sizes | null): Sizes {
  const { totalBytes, reservedBytes, totalKind } = seen;
  const total = point(totalBytes);
  if (reservedBytes !== null) return { total, offered: point(totalBytes - reservedBytes) };
  const looksWhole = expected !== null && totalBytes >= expected.total.low && totalBytes <= expected.total.high;
  // Old releases of nvidia-smi, and Vulkan, do not say that their total is already less the reserve.
  const looksLess = expected !== null && totalBytes >= expected.offered.low && totalBytes < expected.total.low;
  // Under Windows, CUDA and OpenCL show NVIDIA's whole total.
  if (looksLess || (totalKind && !(looksWhole && reserve.low > 0))) {
    const isUsual = expected !== null && (looksLess || looksWhole);
    return { total: isUsual ? expected.total : { low: totalBytes, high: totalBytes + reserve.high }, offered: total };
  }
  return { total, offered: less(total, looksWhole ? reserve : { ...reserve, low: 0 }) };
}

/** Few sources state ECC, but it takes far more than any reserve varies by. */
function eccBytesOf(seen: Observation, boxBytes: number, losses: DriverLosses): number {
  const eccBytes = boxBytes * eccShareOf(seen);
  const on = sizesOf(point(boxBytes - eccBytes), losses);
  const off = sizesOf(point(boxBytes), losses);
  return seen.totalBytes < (on.total.high + off.offered.low) / 2 ? eccBytes : 0;
}

/** Undefined where ECC would not show in the device's total. */
export function eccShownBy(device: Observation): SetupChoice['ecc'] {
  const { advertisedBytes: boxBytes } = device;
  if (boxBytes === null || eccShareOf(device) === 0) return undefined;
  return eccBytesOf(device, boxBytes, driverLossesOf(device, boxBytes)) > 0 ? 'on' : 'off';
}

function offeredByDevice(device: Observation): OfferedMemory {
  const { advertisedBytes: boxBytes, totalBytes, reservedBytes } = device;
  const losses = driverLossesOf(device, boxBytes ?? totalBytes);
  const expected = boxBytes === null ? null : sizesOf(point(boxBytes - eccBytesOf(device, boxBytes, losses)), losses);
  const { offered } = readSizes(device, losses, expected);
  let why = `The tool states no reserve. A driver keeps up to ${formatBytes(losses.reserve.high)}, ${losses.cause}.`;
  if (reservedBytes !== null) why = `Its driver reserves ${formatBytes(reservedBytes)}.`;
  else if (offered.low === totalBytes) why = 'No reserve is left to come off that total.';
  return {
    total: step(point(totalBytes), 'Total', 'The driver has reported this.'),
    offered: step(offered, OFFERED, why),
    isReported: true,
  };
}

function eccReason(eccBytes: ByteSpan, ecc: AssumedSetup['ecc']): string {
  if (eccBytes.high === 0) return '';
  return ` ECC takes ${formatBytes(eccBytes.high)}${ecc === 'either' ? ' if it is on' : ''}.`;
}

function offeredByModel(
  card: EstimatedCard,
  boxBytes: number,
  own: Observation[],
  { ecc }: AssumedSetup,
): OfferedMemory {
  const losses = driverLossesOf(card, boxBytes);
  const checkBytes = boxBytes * eccShareOf(card);
  const eccBytes = { low: ecc === 'on' ? checkBytes : 0, high: ecc === 'on' || ecc === 'either' ? checkBytes : 0 };
  const expected = sizesOf(less(point(boxBytes), eccBytes), losses);
  const { dies = 1 } = card;
  const box = `${dies > 1 ? `Each of its ${dies} dies is a device with` : 'The box says'} ${formatBytes(boxBytes)}`;
  if (own.length === 0) {
    const hidden = `${box}, of which firmware hides ${formatSpan(losses.hidden)}.`;
    const reserve = `The driver reserves ${formatSpan(losses.reserve)}, ${losses.cause}.`;
    return {
      total: step(expected.total, 'Total', hidden + eccReason(eccBytes, ecc)),
      offered: step(expected.offered, OFFERED, reserve),
      isReported: false,
    };
  }

  const readings = own.map((seen) => {
    const takenBytes = eccBytesOf(seen, boxBytes, losses);
    const { total, offered } = readSizes(seen, losses, sizesOf(point(boxBytes - takenBytes), losses));
    const change = less(eccBytes, point(takenBytes));
    return { total: less(total, change), offered: less(offered, change), isExact: offered.low === offered.high };
  });
  const exact = readings.filter(({ isExact }) => isExact);
  const shown = hull((exact.length > 0 ? exact : readings).map(({ offered }) => offered));
  const totals = hull(readings.map(({ total }) => total));
  const isUsual = totals.low >= expected.offered.low && totals.high <= expected.total.high;
  const total = isUsual ? clampedTo(widened(totals, SCATTER_BYTES), hull([totals, expected.total])) : totals;
  // A box that is far from its card, as one in powers of 1,000 is, bounds nothing.
  const bounds = isUsual ? hull([expected.offered, widened(shown, SCATTER_BYTES)]) : { low: 0, high: Infinity };
  const drifted = clampedTo(widened(shown, exact.length > 0 ? losses.driftBytes : SCATTER_BYTES), bounds);
  const count =
    exact.length === 1 ? 'One report on this model gives' : `${formatNumber(exact.length)} reports on this model give`;
  const why =
    exact.length > 0
      ? `${count} ${formatSpan(shown)}${checkBytes > 0 ? ' in this ECC state' : ''}, and another driver can move that.`
      : `The driver reserves ${formatSpan(losses.reserve)}, ${losses.cause}.`;
  return {
    total: step(total, 'Total', `${box}, and drivers have reported on this model.${eccReason(eccBytes, ecc)}`),
    offered: step(clampedTo(drifted, { low: 0, high: total.high }), OFFERED, why),
    isReported: true,
  };
}

/** Of a card with memory of its own. Null where not even its size is known. */
export function offeredMemoryOf(
  card: EstimatedCard,
  { own, device }: EstimateEvidence,
  setup: AssumedSetup,
): OfferedMemory | null {
  if (card.advertisedBytes !== null && !device) return offeredByModel(card, card.advertisedBytes, own, setup);
  const seen = device ?? own[0];
  return seen ? offeredByDevice(seen) : null;
}
