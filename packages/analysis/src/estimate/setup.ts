import { type Api, apiLabel } from '@tare/schema';
import { type EstimatedCard, hasHbm, isBuiltOn } from './evidence.ts';

export const ASSUMED_SYSTEMS = ['linux', 'windows'] as const;
export const ECC_CHOICES = ['on', 'off'] as const;

/** The setup to estimate a card for. What is left out is Linux, ECC as shipped and no display. */
export interface SetupChoice {
  os?: (typeof ASSUMED_SYSTEMS)[number];
  ecc?: (typeof ECC_CHOICES)[number];
  display?: boolean;
}

/** What an estimate holds for. Null is what makes no difference to memory that the host shares. */
export interface AssumedSetup {
  os: 'linux' | 'windows' | 'macos';
  /** `either` where nothing says how the card is shipped, and the range covers both. */
  ecc: 'on' | 'off' | 'none' | 'either' | null;
  display: boolean | null;
}

const isConsumer = ({ segment }: EstimatedCard): boolean => segment === 'desktop' || segment === 'laptop';

/** The share of the memory that check bits take with ECC on. HBM and GDDR7 have cells of their own for them. */
export function eccShareOf(card: EstimatedCard): number {
  const ecc = card.ecc ?? (isConsumer(card) ? 'none' : 'either');
  if (ecc === 'always' || ecc === 'none' || card.sharesHostMemory) return 0;
  if (hasHbm(card) || /gddr7/i.test(card.memoryType ?? '')) return 0;
  return isBuiltOn(card, /fermi/i) ? 1 / 8 : 1 / 16;
}

function assumedEcc(card: EstimatedCard, asked: SetupChoice['ecc']): AssumedSetup['ecc'] {
  if (card.ecc === 'always') return 'on';
  if (card.ecc === 'none' || (!card.ecc && isConsumer(card))) return 'none';
  return asked ?? card.ecc ?? 'either';
}

/** A choice that a card does not have, such as Windows on a Mac, is passed over. */
export function assumedSetupOf(card: EstimatedCard, { os = 'linux', ecc, display = false }: SetupChoice): AssumedSetup {
  if (card.sharesHostMemory) return { os: card.vendor === 'apple' ? 'macos' : os, ecc: null, display: null };
  return { os, ecc: assumedEcc(card, ecc), display };
}

const SYSTEM_LABELS = { linux: 'Linux', windows: 'Windows', macos: 'macOS' };
const ECC_LABELS = { on: 'ECC on', off: 'ECC off', none: 'no ECC', either: 'ECC on or off' };

export function describeAssumed({ os, ecc, display }: AssumedSetup): string {
  const knownScreen = display ? 'with a display' : 'no display';
  const screen = display === null ? 'any display' : knownScreen;
  return [SYSTEM_LABELS[os], ecc && ECC_LABELS[ecc], screen].filter(Boolean).join(', ');
}

/** Of Tare's APIs, the one that stands for a vendor's cards, unless another is asked for. */
export function usualApi(vendor: string | null): Api {
  if (vendor === 'apple') return 'webgpu';
  return vendor === 'nvidia' ? 'cuda' : 'opencl';
}

const RUNTIMES: Record<string, string> = { apple: 'Metal', amd: 'ROCm', intel: 'oneAPI' };

/** What programs run on when they ask for no API of Tare's: the vendor's own stack. */
export function usualRuntime(card: EstimatedCard, api: Api): string {
  return (!isBuiltOn(card, /terascale/i) && RUNTIMES[card.vendor ?? '']) || apiLabel(api);
}
