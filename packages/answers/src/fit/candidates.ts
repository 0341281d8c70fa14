import {
  type ApiResult,
  type CardMemory,
  cardMemoryFromEstimate,
  cardMemoryFromReport,
  type Estimate,
  isComparable,
  mainResult,
  type SetupChoice,
} from '@tare/analysis';
import { type Card, identifyCard } from '@tare/catalog';
import type { Api, Report } from '@tare/schema';
import { type Estimator, isSliced } from '../estimate/estimator.ts';
import { withTraits } from './card-traits.ts';

/** In the order in which they are listed. */
export const FIT_ORIGINS = ['file', 'fleet', 'imported', 'reference', 'catalog'] as const;
export type FitOrigin = (typeof FIT_ORIGINS)[number];

export interface FitDevice {
  host: string | null;
  deviceId: string;
  /** Names the device's page. Null for a file's. */
  deviceKey: string | null;
}

/** A card, or several with the same figures, that a job can be judged on. */
export interface Candidate {
  origin: FitOrigin;
  name: string;
  vendor: string | null;
  card: Card | null;
  report: Report | null;
  estimate: Estimate | null;
  cardMemory: CardMemory;
  devices: FitDevice[];
}

/** Of one device's results, the one to judge a job by. */
export function chooseResult<Result>(
  results: Result[],
  api: Api | undefined,
  read: (result: Result) => ApiResult,
): Result {
  if (results.length === 1) return results[0] as Result;
  const asked = results.filter((result) => read(result).api === api && read(result).usableBytes !== null);
  return (asked[0] ?? mainResult(results, read)) as Result;
}

/** What one API measured says nothing certain of another, so only the card's sizes carry over. */
function sizesOnly(report: Report, api: Api | null): Report {
  const unknown = { usableBytes: null, contextBytes: null, largestAllocationBytes: null };
  return {
    ...report,
    api,
    memory: { ...report.memory, ...unknown, claimedMaxAllocationBytes: null },
    costs: { localMemory: null, granularity: null, fragmentation: null, extraContextBytes: null, fft: null },
  };
}

export function candidateOfReport(
  estimator: Estimator,
  report: Report,
  api: Api | undefined,
  assume?: SetupChoice,
): Omit<Candidate, 'origin' | 'devices'> {
  const { device, memory } = report;
  // With MIG on, an API shows one slice under the card's name, and nothing says which.
  const isOtherApi = api !== undefined && api !== report.api;
  const judged = isSliced(report) || isOtherApi ? sizesOnly(report, api ?? report.api) : report;
  const estimate = judged.memory.usableBytes === null ? estimator.forReport(report, api, assume) : null;
  const card = identifyCard(estimator.catalog, device, memory.totalBytes);
  const name = device.name ?? card?.name ?? 'Unnamed card';
  const slice = device.partition && (device.partition.profile ?? device.partition.kind);
  const sliceName = slice && !name.includes(slice) ? `${name} (${slice} slice)` : name;
  return {
    name: device.kind === 'software' ? `${name} (software)` : sliceName,
    vendor: device.vendor,
    card,
    report,
    estimate,
    cardMemory: withTraits(cardMemoryFromReport(judged, estimate), { card, report, estimate }),
  };
}

export function candidateOfCard(
  estimator: Estimator,
  card: Card,
  api: Api | undefined,
  assume?: SetupChoice,
): Candidate {
  const estimate = estimator.forCard(card, api, assume);
  const { name, vendor } = card;
  return {
    origin: 'catalog',
    name,
    vendor,
    card,
    report: null,
    estimate,
    cardMemory: withTraits(cardMemoryFromEstimate(estimate), { card, report: null, estimate }),
    devices: [],
  };
}

/**
 * One for each device, driver and ECC state in a file. An API has its latest clean report, or else its latest. A card
 * with MIG on gives way to its slices.
 */
export function candidatesOfReports(
  estimator: Estimator,
  allReports: Report[],
  api: Api | undefined,
  assume?: SetupChoice,
): Candidate[] {
  const parents = new Set(allReports.map(({ device }) => device.partition?.parentId));
  const reports = allReports.filter((report) => !isSliced(report) || !parents.has(report.device.id));
  const worstFirst = reports.toSorted(
    (a, b) => Number(isComparable(a)) - Number(isComparable(b)) || Date.parse(a.measuredAt) - Date.parse(b.measuredAt),
  );
  const keyOf = ({ host, device }: Report): string =>
    JSON.stringify([host.name, device.id, device.name, device.driver, device.ecc]);
  const devices = new Map(reports.map((report) => [keyOf(report), new Map<Api | null, Report>()]));
  for (const report of worstFirst) devices.get(keyOf(report))?.set(report.api, report);
  return [...devices.values()].map((byApi) => {
    const report = chooseResult([...byApi.values()], api, ({ api, memory }) => ({ api, ...memory }));
    const device = { host: report.host.name, deviceId: report.device.id, deviceKey: null };
    return { ...candidateOfReport(estimator, report, api, assume), origin: 'file', devices: [device] };
  });
}

/** A slice has no box of its own. */
export function advertisedBytesOf({ card, report }: Candidate): number | null {
  return report?.device.partition ? null : (card?.advertisedBytes ?? null);
}

export function supportsApi({ vendor, report }: Candidate, api: Api | undefined): boolean {
  return api !== 'cuda' || vendor === null || vendor === 'nvidia' || report?.api === 'cuda';
}
