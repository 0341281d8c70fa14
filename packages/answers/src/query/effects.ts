import {
  compareValues,
  contrastsOf,
  describeDifferences,
  describeSteps,
  EFFECT_STEPS,
  EFFECT_VERDICTS,
  effectsOf,
  type Factor,
  groupBy,
  hasMoved,
  METRIC_NAMES,
  PAIRINGS,
  withoutRedundantEffects,
} from '@tare/analysis';
import type { Store } from '@tare/store';
import * as z from 'zod';
import { COHORT_COLUMNS, toCsv } from './csv.ts';
import { EVER, type Filter, ofBoxSize, scopeOf, setupsIn } from './filter.ts';
import type { AsOfQuery } from './readings.ts';
import { cohortShape, differencesShape, fields } from './shapes.ts';

const verdictShape = z.enum(EFFECT_VERDICTS);

export const effectShape = cohortShape
  .extend({
    from: z.string().describe('The older driver, or the first of CUDA, OpenCL and WebGPU.'),
    to: z.string(),
    metric: z.enum(METRIC_NAMES),
    pairing: z.enum(PAIRINGS).describe('`same-model` sets like cards against each other, where none had both.'),
    devices: z.int().describe('With `same-model`, those of both sides.'),
    baseline: z.number().describe('The median under `from`.'),
    ...fields(['medianDifference', 'minDifference', 'maxDifference'], z.number().describe('`to` less `from`.')).shape,
    medianShare: z.number().nullable().describe('The median difference, as a share of the baseline.'),
    verdict: verdictShape.describe("`same` within the figure's tolerance."),
    outcomes: z
      .array(z.object({ verdict: verdictShape, devices: z.int(), medianDifference: z.number() }))
      .describe('With `same-card`, how many cards went each way.'),
    steps: z
      .array(z.object({ step: z.enum(EFFECT_STEPS), difference: z.number() }))
      .describe('For usable memory, the losses that grew or shrank on the cards that moved.'),
    alongside: differencesShape.describe('Other settings that differ too, on some of the cards.'),
  })
  .describe('The setting that is compared is null.');
export type EffectRow = z.output<typeof effectShape>;

/** What a driver does to a model stays true when a card leaves, so every card counts unless a state is asked for. */
export function effectsIn(store: Store, factor: Factor, query: Filter & AsOfQuery & { size?: number }): EffectRow[] {
  const { asOf: untilMs = Infinity } = query;
  // A filter on the factor keeps the pairs that it is one side of.
  const scope = ofBoxSize(scopeOf(store, { ...query, [factor]: undefined }, EVER), query.size);
  const asked = query[factor] && new Set(setupsIn(scopeOf(store, query)).map((setup) => setup[factor]));
  const { cohortOf } = scope;
  const contrasts = contrastsOf(factor, scope.series, { setups: setupsIn(scope), cohortOf, untilMs })
    .filter(({ from, to }) => !asked || asked.has(from) || asked.has(to))
    .map((contrast) => {
      const { cohort } = cohortOf(contrast.setup);
      const drivers = new Set(factor === 'api' ? contrast.sides.flat().map(({ setup }) => setup.driver) : []);
      const [driver = null] = drivers.size === 1 ? drivers : [];
      return { contrast, cohort: { ...cohort, driver, [factor]: null } };
    });
  const direction = factor === 'driver' ? -1 : 1;
  contrasts.sort(
    (a, b) =>
      (factor === 'driver' ? compareValues(a.cohort.vendor, b.cohort.vendor, -1) : 0) ||
      compareValues(a.contrast.to, b.contrast.to, direction) ||
      compareValues(a.contrast.from, b.contrast.from, direction) ||
      compareValues(a.cohort.model, b.cohort.model) ||
      compareValues(a.cohort.driver, b.cohort.driver, -1) ||
      compareValues(JSON.stringify(a.cohort), JSON.stringify(b.cohort)),
  );
  return contrasts.flatMap(({ contrast, cohort }) =>
    effectsOf(contrast, untilMs).map((effect) => {
      const medianShare = effect.baseline === 0 ? null : effect.medianDifference / effect.baseline;
      // In Node 20, a literal that starts with a spread and goes on is many times slower.
      return Object.assign({}, cohort, effect, { medianShare });
    }),
  );
}

/** One line of a page or a terminal: a model in one setup, across one pair. */
export interface EffectLine {
  /** That on usable memory, or else the first that there is. */
  lead: EffectRow;
  usable: EffectRow | null;
  /** The other figures that moved, less those that only follow from usable memory or explain it. */
  others: EffectRow[];
  /** How many other figures were compared. */
  compared: number;
}

export function effectLines(effects: EffectRow[]): EffectLine[] {
  const keyOf = (row: EffectRow): string =>
    JSON.stringify([row.from, row.to, ...COHORT_COLUMNS.map((name) => row[name as keyof EffectRow])]);
  return [...groupBy(effects, keyOf).values()].map((own) => {
    const usable = own.find(({ metric }) => metric === 'usableBytes') ?? null;
    const moved = own.filter(hasMoved).map((row) => ({ ...row, difference: row.medianDifference }));
    const explains = ({ metric }: EffectRow): boolean =>
      usable?.steps.some(({ step }) => step === (metric === 'totalBytes' ? 'hiddenBytes' : metric)) ?? false;
    const others = withoutRedundantEffects(moved).filter((row) => row.metric !== 'usableBytes' && !explains(row));
    return { lead: usable ?? (own[0] as EffectRow), usable, others, compared: own.length - Number(usable !== null) };
  });
}

export function describeUnpaired(factor: Factor, models: string[], hasEffects: boolean): string {
  const both = factor === 'driver' ? 'under two drivers' : 'through two APIs';
  const cause = `measured ${both}, by one method and with the rest of its setup the same`;
  if (!hasEffects) return `Nothing pairs, so no effect is known: no model here was ${cause}.`;
  return `Nothing pairs for ${models.join(', ')}: ${models.length > 1 ? 'none was' : 'it was not'} ${cause}.`;
}

export function effectsCsv(effects: EffectRow[]): string {
  const rows = effects.map((row) => {
    const parts = row.outcomes.flatMap(({ verdict, devices, medianDifference }) => [
      [`${verdict}Devices`, devices],
      [`${verdict}Difference`, medianDifference],
    ]);
    const words = { steps: describeSteps(row.steps), alongside: describeDifferences(row.alongside) };
    return { ...row, ...Object.fromEntries(parts), ...words };
  });
  const outcomes = EFFECT_VERDICTS.flatMap((verdict) => [`${verdict}Devices`, `${verdict}Difference`]);
  return toCsv(
    Object.keys(effectShape.shape).flatMap((name) => (name === 'outcomes' ? outcomes : name)),
    rows,
  );
}
