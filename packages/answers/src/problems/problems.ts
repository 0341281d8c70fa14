import {
  compareValues,
  groupBy,
  PROBLEM_CODES,
  type ProblemKind,
  problemKindOf,
  SEVERITIES,
  type Severity,
} from '@tare/analysis';
import { InputError } from '@tare/schema';
import {
  type Acknowledgement,
  type HostSummary,
  listHostStatuses,
  readAcknowledgements,
  removeAcknowledgement,
  type Store,
  saveAcknowledgement,
} from '@tare/store';
import * as z from 'zod';
import { toCsv } from '../query/csv.ts';
import { declareQuery } from '../query/declaration.ts';
import { FILTER, FLEET_SOURCES, hostMatcher, scopeOf, TODAY } from '../query/filter.ts';
import { choiceParameter, PAGING, pageOf, textParameter } from '../query/parameters.ts';
import { fields, iso, pageShape, textOrNull, time } from '../query/shapes.ts';
import type { FoundProblem, Subject } from './found.ts';
import { cardProblems } from './of-cards.ts';
import { driftProblems } from './of-drift.ts';
import { hostProblems } from './of-hosts.ts';

const MAX_NOTE_LENGTH = 1000;

export const problemsQuerySchema = z.strictObject({
  host: textParameter("one host's problems, and those of its cards"),
  device: FILTER.device,
  label: FILTER.label,
  source: FILTER.source.describe('which reports, if not all but the reference results'),
  code: textParameter("a problem's code, such as xid"),
  severity: choiceParameter('a severity', SEVERITIES),
  acknowledged: choiceParameter('only those that are acknowledged, or only those that are not', ['true', 'false']),
  ...PAGING,
});
export type ProblemsQuery = z.output<typeof problemsQuerySchema>;

export const problemShape = z.object({
  id: z.string().describe('Stays the same for one kind of problem on one host or card.'),
  code: z.string(),
  severity: z.enum(SEVERITIES),
  title: z.string(),
  host: textOrNull.describe('Null where several hosts have it.'),
  deviceId: textOrNull.describe("Null for a host's own problem, and where several cards have it."),
  deviceKey: textOrNull.describe("Names the card's page, if it has a report."),
  devices: z.int().describe('How many cards have it.'),
  simulated: z.boolean(),
  message: z.string(),
  advice: z.string(),
  clears: z.string().describe('What ends it.'),
  since: time,
  acknowledged: z.boolean(),
  acknowledgedAt: time.nullable(),
  note: textOrNull,
});
export type FleetProblem = z.output<typeof problemShape>;

const problemsShape = pageShape(problemShape).extend({
  open: fields(SEVERITIES, z.int()).describe('How many are not acknowledged, on all pages.'),
});
export type Problems = z.output<typeof problemsShape>;

export interface RankedProblem extends FoundProblem {
  kind: ProblemKind;
  severity: Severity;
  occurrence: string;
  /** The last one that an admin gave, also where the problem has outgrown it. */
  acknowledgement: Acknowledgement | undefined;
  acknowledged: boolean;
}

function ranked(found: FoundProblem, acknowledgement: Acknowledgement | undefined): RankedProblem[] {
  const kind = problemKindOf(found.code);
  if (!kind) return [];
  const { severity = kind.severity, occurrence = `${found.sinceMs}`, level, slack = 1 } = found;
  const acknowledged =
    acknowledgement?.occurrence === occurrence &&
    level <= acknowledgement.level * slack &&
    SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(acknowledgement.severity) &&
    (found.occurrence === undefined || (found.word().sinceMs ?? found.sinceMs) <= acknowledgement.acknowledgedAtMs);
  return [{ ...found, kind, severity, occurrence, acknowledgement, acknowledged }];
}

const cohortOf = ({ code }: FoundProblem): number | null => (PROBLEM_CODES as string[]).indexOf(code) + 1 || null;

function gravestFirst(a: RankedProblem, b: RankedProblem): number {
  return (
    Number(a.acknowledged) - Number(b.acknowledged) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    compareValues(cohortOf(a), cohortOf(b)) ||
    b.subjects.length - a.subjects.length ||
    compareValues(a.subjects[0]?.host ?? null, b.subjects[0]?.host ?? null) ||
    compareValues(a.id, b.id)
  );
}

/** The one list. It is always found for the whole fleet, so that no filter changes a problem or its id. */
export function findProblems(
  store: Store,
  query: ProblemsQuery = {},
  nowMs = Date.now(),
  hosts = listHostStatuses(store, nowMs),
): RankedProblem[] {
  const { source = FLEET_SOURCES, device, code, severity, acknowledged } = query;
  const scope = scopeOf(store, { source }, TODAY);
  const found = [
    ...hostProblems(store, scope.snapshot, hosts, nowMs),
    ...cardProblems(store, scope, new Set(hosts.map(({ name }) => name))),
    ...driftProblems(store, scope),
  ];
  const acknowledgements = readAcknowledgements(store);
  const isOfHost = hostMatcher(store, query);
  const isWanted = ({ host, deviceId, deviceKey }: Subject): boolean =>
    isOfHost(host) &&
    (device === undefined || device === deviceKey || device.toLowerCase() === deviceId?.toLowerCase());
  // A heartbeat and a report may both tell of it, and the heartbeat is the later word.
  return [...groupBy(found, ({ id }) => id)]
    .flatMap(([id, [problem]]) => ranked(problem as FoundProblem, acknowledgements.get(id)))
    .filter(
      (problem) =>
        (problem.source === null || source.includes(problem.source)) &&
        problem.code === (code?.toLowerCase() ?? problem.code) &&
        problem.severity === (severity ?? problem.severity) &&
        (acknowledged === undefined || acknowledged === `${problem.acknowledged}`) &&
        problem.subjects.some(isWanted),
    )
    .sort(gravestFirst);
}

/** What all of a problem's subjects have in common. */
export function commonSubject({ subjects }: FoundProblem): Subject {
  const shared = (name: keyof Subject): string | null =>
    subjects.every((subject) => subject[name] === subjects[0]?.[name]) ? (subjects[0]?.[name] ?? null) : null;
  return { host: shared('host'), deviceId: shared('deviceId'), deviceKey: shared('deviceKey') };
}

export function describeProblem(problem: RankedProblem): FleetProblem {
  const { id, code, severity, kind, subjects, acknowledged } = problem;
  const { message, advice, sinceMs = problem.sinceMs } = problem.word();
  const acknowledgement = acknowledged ? problem.acknowledgement : undefined;
  return {
    id,
    code,
    severity,
    title: kind.title,
    ...commonSubject(problem),
    devices: subjects.filter(({ deviceId }) => deviceId !== null).length,
    simulated: problem.source === 'simulated',
    message: /[.!?]$/.test(message) ? message : `${message}.`,
    advice: advice ?? kind.advice,
    clears: `It clears when ${kind.clears}.`,
    since: iso(sinceMs),
    acknowledged,
    acknowledgedAt: acknowledgement ? iso(acknowledgement.acknowledgedAtMs) : null,
    note: acknowledgement?.note ?? null,
  };
}

export function listProblems(store: Store, query: ProblemsQuery, hosts?: HostSummary[]): Problems {
  const all = findProblems(store, query, Date.now(), hosts);
  const count = (severity: Severity): number =>
    all.filter((one) => one.severity === severity && !one.acknowledged).length;
  const page = pageOf(all, query);
  return {
    open: { critical: count('critical'), warning: count('warning') },
    ...page,
    items: page.items.map(describeProblem),
  };
}

export const problemsQuery = declareQuery({
  name: 'problems',
  summary: 'All that needs a look, the gravest first',
  parameters: problemsQuerySchema,
  answer: problemsShape,
  run: (store, query) => listProblems(store, query),
  csv: ({ items }) => toCsv(Object.keys(problemShape.shape), items),
});

export const acknowledgeSchema = z.strictObject({
  id: z.string(),
  note: z.string().optional().describe('Why it can wait, or who sees to it.'),
  undo: z.boolean().optional(),
});

/** The problem stays listed and no longer fails a gate or an alert, until it gets worse or comes anew. */
export function acknowledge(store: Store, { id, note, undo }: z.output<typeof acknowledgeSchema>): FleetProblem {
  if (note && note.length > MAX_NOTE_LENGTH) throw new InputError(`a note has up to ${MAX_NOTE_LENGTH} characters`);
  const problem = findProblems(store).find((one) => one.id === id.trim().toLowerCase());
  if (!problem) throw new InputError(`no problem has the id ${JSON.stringify(id.slice(0, 80))}: it may have cleared`);
  const { id: problemId, occurrence, severity, level } = problem;
  if (undo) {
    removeAcknowledgement(store, problemId);
    return describeProblem({ ...problem, acknowledged: false });
  }
  const acknowledgement = {
    problemId,
    occurrence,
    severity,
    level,
    note: note?.trim() || null,
    acknowledgedAtMs: Date.now(),
  };
  saveAcknowledgement(store, acknowledgement);
  return describeProblem({ ...problem, acknowledgement, acknowledged: true });
}
