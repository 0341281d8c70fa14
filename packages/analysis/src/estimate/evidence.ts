import type { Api } from '@tare/schema';

/** A model, or one device, whose usable memory is wanted. Of a card with several dies, it is one die. */
export interface EstimatedCard {
  /** The catalogue's id, or for an unknown card its name. */
  model: string;
  vendor: string | null;
  segment: string | null;
  advertisedBytes: number | null;
  memoryType: string | null;
  sharesHostMemory: boolean;
  architecture?: string | null;
  processors?: number | null;
  /** Of the card that this is one die of. */
  dies?: number;
  /** As shipped. `on` and `off` can be switched. */
  ecc?: 'always' | 'on' | 'off' | 'none' | null;
}

/** What a vendor's tool, a program's log or a probe showed on one card. */
export interface Observation extends EstimatedCard {
  /** Names the card in the reasoning. */
  name: string;
  api: Api | null;
  totalBytes: number;
  /** Where the total is known not to be the driver's whole. */
  totalKind?: 'less-reserve' | 'working-set';
  /** Null where the tool gives none, and then a total of no kind may or may not include it. */
  reservedBytes: number | null;
  /** From total less reserved down to usable, on an idle card under Linux. */
  processBytes: number | null;
  /** Others' logs may count a library or a neighbour in `processBytes`, which a probe does not. */
  isGathered?: boolean;
}

export interface EstimateEvidence {
  /** Of the card's model. */
  own: Observation[];
  others: Observation[];
  /** Of the very device that is estimated, which settles its total. */
  device?: Observation;
}

const RELATIVE_MODELS = 3;

/** The observations of the same vendor's nearest few models: by segment first, then by size. */
export function closestRelatives(card: EstimatedCard, sizeBytes: number, candidates: Observation[]): Observation[] {
  const distance = ({ segment, totalBytes }: Observation): number =>
    (segment === card.segment ? 0 : 100) + Math.abs(Math.log(totalBytes / sizeBytes));
  const family = candidates
    .filter((seen) => seen.vendor !== null && seen.vendor === card.vendor && !seen.sharesHostMemory)
    .sort((a, b) => distance(a) - distance(b));
  const models = [...new Set(family.map(({ model }) => model))].slice(0, RELATIVE_MODELS);
  return family.filter(({ model }) => models.includes(model));
}

export function namesOf(observations: Observation[]): string {
  return new Intl.ListFormat('en-GB').format(new Set(observations.map(({ name }) => name)));
}

export function isBuiltOn({ architecture }: EstimatedCard, architectures: RegExp): boolean {
  return architectures.test(architecture ?? '');
}

export function hasHbm({ memoryType }: EstimatedCard): boolean {
  return /hbm/i.test(memoryType ?? '');
}
