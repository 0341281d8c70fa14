// Finds the readings that differ in their driver alone, or in their API alone. `effects.ts` takes their differences.
import { APIS } from '@tare/schema';
import { type CohortLookup, compareValues, groupBy } from '../compare/mod.ts';
import { type Change, changeOf } from '../drift/mod.ts';
import type { Reading, Setup } from '../record/mod.ts';

export const FACTORS = ['driver', 'api'] as const;
/** The one setting whose effect is wanted. */
export type Factor = (typeof FACTORS)[number];

/** Each setup of one side, with those of the other that it is set against. */
export type SetupPairs = Map<Setup, Set<Setup>>;

/** The cards that had two values of a factor. */
interface Paired {
  /** For each card, its steps from one to the other, the latest last. A step can lack figures. */
  cards: Change[][];
  /** Those of the steps. */
  setups: SetupPairs;
}

/** What is known of two values of a factor, on one model in one setup. */
export interface Contrast extends Paired {
  /** The older driver, or the first API in their usual order. */
  from: string;
  to: string;
  /** Each card's latest figures under either value, for where no card was measured under both. */
  sides: [from: Reading[], to: Reading[]];
  /** A setup of one of the cards. */
  setup: Setup;
}

/** One card through one API. */
export interface CardHistory {
  periods: { first: Reading; last: Reading }[];
  changes: Change[];
}

/** The cards of one model whose cohorts differ in the factor alone. */
interface Family {
  setup: Setup;
  /** The oldest driver first. */
  sides: Side[];
}

/** Those of a family's cards that had one value of the factor. */
interface Side {
  family: Family;
  value: string;
  rank: number;
  readings: Reading[];
  /** By a newer driver's side, the cards that went straight between the two, whichever way. */
  upgrades: Map<Side, Paired>;
}

/**
 * NVIDIA's driver serves every API. On other cards each API can bring a driver of its own, as Mesa does beside ROCm,
 * and then no two APIs ever state the same version.
 */
function modelsWithOneDriver(setups: Setup[], cohortOf: CohortLookup): Set<string> {
  const models = new Set<string>();
  for (const same of groupBy(setups, (setup) => JSON.stringify([cohortOf(setup).model.name, setup.driver])).values()) {
    const { name, vendor } = cohortOf(same[0] as Setup).model;
    if (vendor === 'nvidia' || new Set(same.flatMap(({ api }) => api ?? [])).size > 1) models.add(name);
  }
  return models;
}

function inOrder(factor: Factor, values: Iterable<string>): string[] {
  const rankOf = (value: string): number | null =>
    factor === 'api' ? (APIS as readonly string[]).indexOf(value) + 1 || null : null;
  return [...values].sort((a, b) => compareValues(rankOf(a), rankOf(b)) || compareValues(a, b));
}

/** By setup id. A setup whose driver or API is unknown belongs to none. */
function sidesOf(factor: Factor, setups: Setup[], cohortOf: CohortLookup): Map<number, Side> {
  const withOneDriver = modelsWithOneDriver(setups, cohortOf);
  const keyOf = (setup: Setup): string => {
    const { cohort, sizeBytes } = cohortOf(setup);
    const driver = factor === 'api' && withOneDriver.has(cohort.model) ? cohort.driver : null;
    return JSON.stringify({ ...cohort, driver, [factor]: null, sizeBytes });
  };
  const known = setups.filter((setup) => setup[factor] !== null);
  const sides = new Map<number, Side>();
  for (const own of groupBy(known, keyOf).values()) {
    const byValue = groupBy(own, (setup) => setup[factor] as string);
    if (byValue.size < 2) continue;
    const family: Family = { setup: own[0] as Setup, sides: [] };
    for (const [rank, value] of inOrder(factor, byValue.keys()).entries()) {
      const side = { family, value, rank, readings: [], upgrades: new Map() };
      family.sides.push(side);
      for (const { id } of byValue.get(value) ?? []) sides.set(id, side);
    }
  }
  return sides;
}

const nonePaired = (): Paired => ({ cards: [], setups: new Map() });

function addStep({ cards, setups }: Paired, change: Change, isOfLastCard: boolean): void {
  if (isOfLastCard) cards.at(-1)?.push(change);
  else cards.push([change]);
  const afters = setups.get(change.before.setup);
  if (afters) afters.add(change.after.setup);
  else setups.set(change.before.setup, new Set([change.after.setup]));
}

/** A card that did not go straight from one side to the other still pairs with itself. */
function addIndirectPairs(paired: Paired, from: Side, to: Side): void {
  if (paired.cards.length === Math.min(from.readings.length, to.readings.length)) return;
  const unpaired = new Map(from.readings.map((reading) => [reading.series.deviceKey, reading]));
  for (const [change] of paired.cards) unpaired.delete((change as Change).after.series.deviceKey);
  for (const after of to.readings) {
    const before = unpaired.get(after.series.deviceKey);
    if (before) addStep(paired, changeOf(before, after), false);
  }
}

/** Every two APIs. Of drivers, those that some card went between, and neighbours in the order of versions. */
function contrastsIn(factor: Factor, { setup, sides }: Family): Contrast[] {
  const measured = sides.filter(({ readings }) => readings.length > 0);
  return measured.flatMap((from, index) =>
    measured
      .slice(index + 1)
      .filter((to, distance) => factor === 'api' || distance === 0 || from.upgrades.has(to))
      .map((to): Contrast => {
        const paired = from.upgrades.get(to) ?? nonePaired();
        addIndirectPairs(paired, from, to);
        return { from: from.value, to: to.value, ...paired, sides: [from.readings, to.readings], setup };
      }),
  );
}

/** Cards come one after another, so what a list holds of this card is at its end. */
function addUpgrade(from: Side, to: Side, change: Change): void {
  const paired = from.upgrades.get(to) ?? nonePaired();
  from.upgrades.set(to, paired);
  const isOfLastCard = paired.cards.at(-1)?.[0]?.after.series === change.after.series;
  // A step over other drivers holds only the figures that those lack, so such a card is paired as a whole later.
  if (isOfLastCard || !change.skipsSetups) addStep(paired, change, isOfLastCard);
}

/** Takes only the figures that were measured under one of `setups`, and no period that began after `untilMs`. */
export function contrastsOf(
  factor: Factor,
  cards: CardHistory[],
  { setups, cohortOf, untilMs }: { setups: Setup[]; cohortOf: CohortLookup; untilMs: number },
): Contrast[] {
  const sides = sidesOf(factor, setups, cohortOf);
  for (const { periods, changes } of sides.size > 0 ? cards : []) {
    for (const { first, last } of periods) {
      const readings = sides.get(last.setup.id)?.readings;
      const reading = last.measuredAtMs <= untilMs ? last : first;
      if (!readings || reading.measuredAtMs > untilMs) continue;
      if (readings.at(-1)?.series === reading.series) readings.pop();
      readings.push(reading);
    }
    for (const change of changes) {
      const { before, after } = change;
      const from = sides.get(before.setup.id);
      const to = sides.get(after.setup.id);
      if (!from || !to || from === to || from.family !== to.family || after.measuredAtMs > untilMs) continue;
      if (from.rank < to.rank) addUpgrade(from, to, change);
      else addUpgrade(to, from, changeOf(after, before, change.skipsSetups));
    }
  }
  const families = new Set([...sides.values()].map(({ family }) => family));
  return [...families].flatMap((family) => contrastsIn(factor, family));
}
