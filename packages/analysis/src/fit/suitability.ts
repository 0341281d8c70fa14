// What a card lacks for a job beside memory.
import { formatNumber, type Workload } from '@tare/schema';

/** What the catalogue knows of a model beside its memory. */
export interface CardCapabilities {
  segment: string | null;
  architecture: string | null;
  memoryType: string | null;
  fp64: 'full' | 'little' | 'none' | null;
  fp32FlopsPerSecond: number | null;
  fp64FlopsPerSecond: number | null;
}

const DOUBLES = new Set<string | undefined>(['float64', 'complex128']);

export function isInDoubles({ arrays, fft }: Workload): boolean {
  return [...arrays.map(({ type }) => type), fft?.type].some((type) => DOUBLES.has(type));
}

function isTraining({ model }: Workload): boolean {
  return ['train', 'lora', 'qlora'].includes(model?.task ?? '');
}

export function lacksFp64(card: CardCapabilities | null): boolean {
  return card?.fp64 === 'little' || card?.fp64 === 'none';
}

/** A chip that comes inside a computer, so that no host takes a second one. */
export function isBuiltIn(card: CardCapabilities | null): boolean {
  return card?.segment === 'laptop' || card?.segment === 'system';
}

/** A built-in chip with full FP64 is a supercomputer's, such as the MI300A. */
export function isSmallComputer(card: CardCapabilities | null): boolean {
  return isBuiltIn(card) && card?.fp64 !== 'full';
}

/** Those of 2016 and before. */
const OLD_ARCHITECTURES = /^(Tesla|Fermi|Kepler|Maxwell|Pascal|TeraScale|GCN ?[1-4])\b/i;
const OLD_MEMORY = /^G?DDR[35]X?$/;

export function isOld({ architecture, memoryType }: CardCapabilities): boolean {
  return architecture === null ? OLD_MEMORY.test(memoryType ?? '') : OLD_ARCHITECTURES.test(architecture);
}

export function describeFp64Lack({ fp64, fp32FlopsPerSecond, fp64FlopsPerSecond }: CardCapabilities): string {
  if (fp64 === 'none') return 'It has no FP64 in hardware, so a job in doubles is emulated or does not run.';
  const ratio = fp32FlopsPerSecond && fp64FlopsPerSecond && fp32FlopsPerSecond / fp64FlopsPerSecond;
  const rate = ratio ? `1/${formatNumber(ratio)}` : 'a small share';
  return `It has little FP64: doubles run at ${rate} of its FP32 rate.`;
}

/** Why a card is a poor choice for a job, whatever its memory holds. */
export function whyUnsuited(workload: Workload, card: CardCapabilities | null): string | null {
  if (card && lacksFp64(card) && isInDoubles(workload)) return describeFp64Lack(card);
  if (!isSmallComputer(card) || !(isTraining(workload) || isInDoubles(workload))) return null;
  return 'It is a chip inside a laptop or a small computer, and far slower at this work than a card.';
}
