// The problems that reports show.

import { problemKindOf, type Series } from '@tare/analysis';
import { apiLabel } from '@tare/schema';
import { DUPLICATE_ID, listPositions, readSoundReport, type SeriesState, type Store } from '@tare/store';
import { findingsOfDevice } from '../query/device.ts';
import { latestOf } from '../query/devices.ts';
import { type Scope, spanOf } from '../query/filter.ts';
import { type FoundProblem, problemIdOf, type Subject, type Wording } from './found.ts';

const DUPLICATE_ID_MESSAGE =
  'Another card goes by the same id, on another machine or of another model. The two are kept apart.';

export const subjectOf = ({ host, deviceId, deviceKey }: Series): Subject => ({ host, deviceId, deviceKey });

function problemOf(
  code: string,
  series: SeriesState[],
  rest: Pick<FoundProblem, 'sinceMs' | 'word'> & Partial<FoundProblem>,
): FoundProblem {
  const last = latestOf(series);
  const subject = subjectOf(last);
  return {
    id: problemIdOf(code, subject),
    code,
    subjects: [subject],
    source: last.latest.setup.source,
    level: 0,
    ...rest,
  };
}

/** One problem for each code, through however many APIs and probes it was found. */
function findingProblems(store: Store, series: SeriesState[]): FoundProblem[] {
  const codes = new Set(series.flatMap(({ flags }) => flags).filter((code) => problemKindOf(code)));
  return [...codes].map((code) => {
    if (code === DUPLICATE_ID) {
      const sinceMs = Math.min(...series.map(({ periods, latest }) => (periods[0]?.first ?? latest).measuredAtMs));
      return problemOf(code, series, { sinceMs, occurrence: 'once', word: () => ({ message: DUPLICATE_ID_MESSAGE }) });
    }
    const own = series.filter(({ flags }) => flags.includes(code));
    const standing = own.flatMap(({ findings }) => findings).filter((finding) => finding.code === code);
    const word = (): Wording => {
      const findings = findingsOfDevice(store, own).filter((finding) => finding.code === code);
      const isOneApi = new Set(findings.map(({ api }) => api)).size === 1;
      const messages = findings.map(({ api, message }) =>
        api && !isOneApi ? `${apiLabel(api)}: ${message}` : message,
      );
      return { message: [...new Set(messages)].join(' '), advice: findings[0]?.advice };
    };
    const level = standing.reduce((sum, finding) => sum + (finding.level ?? 1), 0);
    return problemOf(code, own, { sinceMs: Math.min(...standing.map(({ sinceMs }) => sinceMs)), level, word });
  });
}

/** Its agent has looked at it while it was free, and measured nothing. A card that is split runs no job itself. */
function isUnmeasured({ latest: { setup, figures }, periods, flags }: SeriesState): boolean {
  const isCard =
    setup.source !== 'imported' && setup.kind !== 'software' && !(setup.migEnabled && !setup.partitionKind);
  const hasOtherCause = flags.some((code) => ['busy', 'interrupted', 'probe-failed'].includes(code));
  return isCard && periods.length === 0 && figures.usableBytes === null && !hasOtherCause;
}

function unmeasuredProblem(store: Store, { setupIds }: Scope, series: SeriesState[]): FoundProblem {
  const word = (): Wording => {
    const reports = series.flatMap(({ latest }) => readSoundReport(store, latest.seq)?.report ?? []);
    const reason = reports.flatMap(({ probes }) => probes).find(({ name }) => name === 'capacity')?.reason;
    const cause = reports.some(({ api }) => api !== null)
      ? (reason ?? 'its agent runs no probe of the capacity')
      : 'no API reaches it';
    const selection = { setupIds: [...setupIds], seriesIds: series.map(({ id }) => id), ...spanOf({}) };
    const [first] = listPositions(store, selection, { order: 'oldest-first', limit: 1 });
    return { message: `The agent leaves this card unmeasured: ${cause}.`, sinceMs: first?.[0] };
  };
  const sinceMs = Math.min(...series.map(({ latest }) => latest.measuredAtMs));
  return problemOf('never-measured', series, { sinceMs, occurrence: 'once', word });
}

/** Takes the present cards. `agents` names the hosts that have one. */
export function cardProblems(store: Store, scope: Scope, agents: Set<string | null>): FoundProblem[] {
  const suspects = scope.series.filter(({ flags, latestClean }) => flags.length > 0 || !latestClean);
  const deviceKeys = new Set(suspects.map(({ deviceKey }) => deviceKey));
  return [...deviceKeys].flatMap((deviceKey) => {
    const series = (scope.snapshot.devices.get(deviceKey) ?? []).filter(({ latest }) =>
      scope.setupIds.has(latest.setup.id),
    );
    const probed = series.filter(({ latest }) => latest.setup.source !== 'imported');
    const isNeverMeasured = probed.length > 0 && agents.has(probed[0]?.host ?? null) && probed.every(isUnmeasured);
    return [...findingProblems(store, series), ...(isNeverMeasured ? [unmeasuredProblem(store, scope, probed)] : [])];
  });
}
