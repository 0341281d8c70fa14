import { type Availability, describeAssumed, describeEcc, formatRange, isInDoubles, TERM_LABELS } from '@tare/analysis';
import { apiLabel, formatBytes, formatNumber, GiB } from '@tare/schema';
import { formatPrice } from '../money/wording.ts';
import type { FitAnswer } from './answer.ts';
import type { FitOrigin } from './candidates.ts';
import type { JudgedCard, VerdictEvidence } from './judged.ts';
import type { FleetCard, HostGroup } from './machines.ts';
import type { Cheapest, PickedCard } from './picks.ts';

export const FIT_ORIGIN_LABELS: Record<FitOrigin, string> = {
  file: 'Cards',
  fleet: 'Your fleet',
  imported: 'Imported',
  reference: 'Reference results',
  catalog: 'Catalogue',
};

export const AVAILABILITY_LABELS: Record<Availability, string> = {
  idle: 'idle',
  shared: 'has room beside its current work',
  unknown: 'online, load unknown',
  busy: 'too full just now',
  offline: 'no agent online',
};

/** A price is never given without what its verdict rests on. */
export function describeCheapest({ price, verdict, basis, api, cardCount, dies }: Cheapest): string {
  const stack = api && (api === 'cuda' ? 'through CUDA' : 'without CUDA');
  return `${formatPrice(price)}${cardCount > dies ? ', each' : ''} (${[verdict, basis, stack].filter(Boolean).join(', ')})`;
}

export function describeSmallest({ advertisedBytes, usableBytes, verdict, basis }: PickedCard): string {
  const box = advertisedBytes === null ? '' : `${formatNumber(advertisedBytes / GiB, 1)} GB on the box, `;
  return `${box}${formatBytes(usableBytes)} usable (${verdict}, ${basis})`;
}

/** Null where nothing but memory speaks against a card that was picked, or could have been. */
export function describePicks({ workload, cards, cheapest, smallest, fewestCards }: FitAnswer): string | null {
  const picks = [cheapest, smallest, fewestCards].filter((pick) => pick !== null);
  const poor = picks.find(({ caution }) => caution !== null);
  if (poor) return `The verdicts judge memory alone, and ${poor.name} is a poor choice for this job. ${poor.caution}`;
  if (picks.length === 0 || !cards.some(({ caution, cardsNeeded }) => caution && cardsNeeded !== null)) return null;
  const passed = isInDoubles(workload)
    ? 'The job is in doubles, so the picks pass over cards with little or no FP64.'
    : 'The picks pass over the chips of laptops and small computers, which are slow at training.';
  return `The verdicts judge memory alone. ${passed}`;
}

export function nameWithCount({
  name,
  cardCount,
  dies = 1,
}: Pick<JudgedCard, 'name' | 'cardCount'> & { dies?: number }): string {
  if (dies > 1) return `${cardCount === 1 ? 'one die' : `${cardCount} dies`} of ${name}`;
  return cardCount > 1 ? `${cardCount} × ${name}` : name;
}

/** The card to show a job's terms on: the smallest that holds it, or else the largest. */
export function exampleCardOf({ cards, smallest }: FitAnswer): JudgedCard | undefined {
  const largestFirst = cards.toSorted((a, b) => (b.usableBytes ?? 0) - (a.usableBytes ?? 0));
  return (
    cards.find(({ name, usableBytes }) => name === smallest?.name && usableBytes === smallest.usableBytes) ??
    largestFirst[0]
  );
}

export function formatUsable({
  usableBytes,
  usableHighBytes,
}: Pick<JudgedCard, 'usableBytes' | 'usableHighBytes'>): string {
  if (usableBytes === null) return usableHighBytes === null ? 'unknown' : `at most ${formatBytes(usableHighBytes)}`;
  return formatRange({ lowBytes: usableBytes, highBytes: usableHighBytes ?? Infinity });
}

/** What one of the fleet's cards has for a job just now, where others hold some of it. */
export function describeFree({ freeBytes, clearBytes }: FleetCard): string {
  if (freeBytes === null || freeBytes === clearBytes) return '';
  return `${formatBytes(freeBytes)} free now, of ${formatBytes(clearBytes)} when clear`;
}

export function formatNeed({ needLowBytes, needBytes }: JudgedCard): string {
  return formatRange({ lowBytes: needLowBytes, highBytes: needBytes });
}

/** What an estimate assumes, or what a card was measured under. A job need not use the API that probed the card. */
export function formatSetup({ api, driver, ecc, assumes, runtime }: VerdictEvidence): string {
  if (assumes) return [runtime, driver, describeAssumed(assumes)].filter(Boolean).join(', ');
  const probe = api && (api === 'cuda' ? apiLabel(api) : `probed with ${apiLabel(api)}`);
  return [probe, driver, describeEcc(ecc)].filter(Boolean).join(', ');
}

/** What would help, what is uncertain, and what the card's probes found. */
export function remarksOn({ caution, advice, notes, findings }: JudgedCard): string[] {
  return [
    ...(caution ? [caution] : []),
    ...advice,
    ...notes,
    ...findings.map(({ message, advice }) => [message, advice].filter(Boolean).join(' ')),
  ];
}

/** The remarks that hold for every one of these cards, and so need making only once. */
export function commonRemarks(cards: JudgedCard[]): string[] {
  const [first = [], ...others] = cards.map(remarksOn);
  return first.filter((remark) => others.every((remarks) => remarks.includes(remark)));
}

export const PICK_LABELS = {
  smallest: 'Smallest that holds it',
  cheapest: 'Cheapest that fits',
  fewestCards: 'Fewest cards that hold it',
};

/** As in "3 GiB spare". Where the need or the card is a range, a shortfall is the worst case. */
export function describeHeadroom(headroomBytes: number, isRange: boolean): string {
  if (headroomBytes >= 0) return `${formatBytes(headroomBytes)} spare`;
  return `${isRange ? 'up to ' : ''}${formatBytes(-headroomBytes)} short`;
}

export function formatCardsNeeded({ cardsNeeded }: Pick<JudgedCard, 'cardsNeeded'>): string {
  return cardsNeeded === null ? 'no number' : formatNumber(cardsNeeded);
}

/** The parts of a job's need on one card. */
export function termRows({ terms }: JudgedCard): [label: string, size: string][] {
  return terms.map((term) => [TERM_LABELS[term.name], formatRange(term)]);
}

export function formatFreeCards({ freeCount, deviceIds }: HostGroup): string {
  return `${freeCount} of ${deviceIds.length}`;
}

/** Where every card of the fleet takes the job in a group, the hosts are listed and the single cards are not. */
export function singleCardsToList({ cards, machines }: FitAnswer): FleetCard[] {
  return cards.some(({ origin, cardCount }) => origin === 'fleet' && cardCount === 1) ? machines : [];
}
