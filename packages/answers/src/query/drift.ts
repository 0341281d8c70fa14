import { compareValues, DRIFT_VERDICTS, describeDifferences, describeEffect, type Reading } from '@tare/analysis';
import { METRIC_NAMES } from '@tare/schema';
import type { Store } from '@tare/store';
import * as z from 'zod';
import { COHORT_COLUMNS, toCsv } from './csv.ts';
import { declareQuery } from './declaration.ts';
import { countLoneDevices, coverageOf } from './drift-coverage.ts';
import { DRIFT_BASELINES, DRIFT_KINDS, eventsIn, type FoundEvent } from './drift-events.ts';
import { describeAlsoSeen, describeEvent } from './drift-words.ts';
import { FILTER, type Filter, PERIOD, scopeOf, spanOf, TODAY } from './filter.ts';
import { choiceParameter, choicesParameter, PAGING, pageOf, textParameter } from './parameters.ts';
import {
  cohortShape,
  deviceNameOf,
  deviceNameShape,
  differencesShape,
  fields,
  iso,
  pageShape,
  time,
} from './shapes.ts';
import { workloadsStoppedBy } from './stopped-workloads.ts';

export { describeUnchecked, whyNothingWasJudged } from './drift-coverage.ts';

const NAMED_DEVICES = 8;

export const driftQuerySchema = z.strictObject({
  ...FILTER,
  ...PERIOD,
  kind: choiceParameter('changes of settings, or single cards that differ from their peers or their past', DRIFT_KINDS),
  verdict: choicesParameter('which events, if not all but the neutral ones', DRIFT_VERDICTS),
  event: textParameter('only the event with this id'),
  ...PAGING,
});
export type DriftQuery = z.output<typeof driftQuerySchema>;

const effectsShape = z.array(
  z.object({ metric: z.enum(METRIC_NAMES), baseline: z.number(), difference: z.number(), worse: z.boolean() }),
);

const eventShape = cohortShape.extend({
  id: z.string().describe('Stays the same while a change reaches more devices.'),
  kind: z.enum(DRIFT_KINDS),
  against: z.enum(DRIFT_BASELINES).describe("What the baselines are: the cards' own past, or an odd card's peers."),
  verdict: z.enum(DRIFT_VERDICTS),
  message: z.string(),
  at: time.describe('When the last device showed it.'),
  differences: differencesShape,
  effects: effectsShape,
  causes: effectsShape,
  failedProbes: z.array(z.string()).describe('Those that worked before the change, and fail since.'),
  devices: z.int().describe("The devices that changed, or those of the odd card's cohort."),
  examples: z.array(deviceNameShape).describe('The odd card, or the first few that changed.'),
  cards: z.array(deviceNameShape).describe('The odd card, or all that changed, in the order in which they did.'),
  movedDevices: z.int().describe('Of `cards`, how many show the first effect.'),
  alsoSeen: z
    .array(z.object({ api: cohortShape.shape.api, against: z.enum(DRIFT_BASELINES), effects: effectsShape }))
    .describe('What else sets an odd card apart, as through another API.'),
  stoppedWorkloads: z.array(z.string()).describe('Saved workloads that fitted before the change, and not after it.'),
});
export type DriftEvent = z.output<typeof eventShape>;

const driftShape = pageShape(eventShape).extend({
  checkedDevices: z.int().describe('Those with a clean report in scope. With none, no regression proves nothing.'),
  uncheckedDevices: z
    .int()
    .describe('Those with no clean run under their present driver, or one that left figures out.'),
  judgedDevices: z.int().describe('Checked and not unchecked, and with kind=change also set against their own past.'),
  loneDevices: z.int().describe('Checked, but with one clean report and too few peers to be set against anything.'),
  regressions: fields(DRIFT_KINDS, z.int()).describe('On all pages, whichever `verdict` and `event` are listed.'),
});
export type Drift = z.output<typeof driftShape>;

const firstToShow = (a: Reading, b: Reading): number =>
  a.measuredAtMs - b.measuredAtMs || (a.series.deviceKey < b.series.deviceKey ? -1 : 1);

function eventOf(store: Store, found: FoundEvent): DriftEvent {
  const { atMs, cohort, subjects, standing, ...event } = found;
  const sample = standing.length > 0 && standing.reduce((a, b) => (firstToShow(a.after, b.after) < 0 ? a : b));
  const cards = subjects.toSorted(firstToShow).map(({ series }) => deviceNameOf(series));
  return {
    ...event,
    at: iso(atMs),
    ...cohort,
    examples: cards.slice(0, NAMED_DEVICES),
    cards,
    message: describeEvent(found),
    stoppedWorkloads: sample ? workloadsStoppedBy(store, sample.before, sample.after) : [],
  };
}

/** Regressions first, then the latest first. */
export function drift(store: Store, query: DriftQuery): Drift {
  const scope = scopeOf(store, query, TODAY);
  const span = spanOf(query);
  const all = eventsIn(store, scope, span).filter(({ kind }) => kind === (query.kind ?? kind));
  const found = all
    .filter(({ id }) => id === (query.event ?? id))
    .filter(({ verdict }) => query.verdict?.includes(verdict) ?? (verdict !== 'neutral' || query.event !== undefined))
    .sort(
      (a, b) =>
        DRIFT_VERDICTS.indexOf(a.verdict) - DRIFT_VERDICTS.indexOf(b.verdict) ||
        b.atMs - a.atMs ||
        compareValues(a.id, b.id),
    );
  const page = pageOf(found, query);
  const count = (kind: FoundEvent['kind']): number =>
    all.filter((event) => event.verdict === 'regression' && event.kind === kind).length;
  return {
    ...coverageOf(scope, query.kind === 'change' ? all : null),
    loneDevices: countLoneDevices(scope),
    regressions: { change: count('change'), peer: count('peer') },
    ...page,
    items: page.items.map((event) => eventOf(store, event)),
  };
}

/** The regressions that stand, with none of the words and counts that `drift` adds. */
export function regressionsIn(store: Store, filter: Filter): FoundEvent[] {
  return eventsIn(store, scopeOf(store, filter, TODAY), spanOf({})).filter(({ verdict }) => verdict === 'regression');
}

/** A row for each effect. */
export function driftCsv({ items }: Drift): string {
  const rows = items.flatMap((event) => {
    const [device] = event.kind === 'peer' ? event.examples : [];
    const words = {
      differences: describeDifferences(event.differences),
      causes: event.causes.map(describeEffect).join(', '),
      stoppedWorkloads: event.stoppedWorkloads.join(', '),
      failedProbes: event.failedProbes.join(', '),
      alsoSeen: describeAlsoSeen(event),
      hosts: [...new Set(event.cards.flatMap(({ host }) => host ?? []))].join(' '),
      deviceIds: event.cards.map(({ id }) => id).join(' '),
    };
    const effects = event.effects.length > 0 ? event.effects : [{}];
    return effects.map((effect) => ({ ...event, ...words, host: device?.host, deviceId: device?.id, ...effect }));
  });
  const outcome = ['differences', 'metric', 'baseline', 'difference', 'causes', 'stoppedWorkloads', 'failedProbes'];
  const cards = ['against', 'alsoSeen', 'movedDevices', 'hosts', 'deviceIds'];
  return toCsv(
    ['id', 'kind', 'verdict', 'at', ...COHORT_COLUMNS, 'devices', 'host', 'deviceId', ...outcome, ...cards],
    rows,
  );
}

export const driftQuery = declareQuery({
  name: 'drift',
  summary: 'What changes cost or won, and which cards differ from their peers',
  parameters: driftQuerySchema,
  answer: driftShape,
  run: drift,
  csv: driftCsv,
});
