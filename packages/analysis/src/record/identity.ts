// Tells apart the cards that go by one id. A UUID follows a card from host to host, unless something proves two cards.

import { groupBy } from '../group-by.ts';
import type { ReportStamp } from './figure-set.ts';
import type { Setup } from './reading.ts';

type ModelIdentity = Pick<Setup, 'name' | 'pciId' | 'totalBytes'>;

/** Where a report says that its card was. */
export interface CardLocation extends ReportStamp {
  /** Whether `host` is an agent's name, and not a file's word. */
  isFromAgent: boolean;
  host: string | null;
  /** Tells apart two machines of one name. */
  machine: string | null;
  deviceId: string;
  pciAddress: string | null;
  setup: ModelIdentity & Pick<Setup, 'os'>;
}

/** From this time on, an agent reported a card that another one still held. */
export interface Claim {
  agent: string;
  /** Empty unless both machines go by that agent's name. */
  machine: string;
  sinceMs: number;
}

/** ECC moves a total by 6%, and no setting by this much. */
const OTHER_SIZE_RATIO = 1.2;
/** Nobody moves a card from one machine to another in less. */
const LEAST_MOVE_MS = 600_000;

/** As a broken board gives it, or as someone left it before sharing a file. */
const BLANK_UUID = /([\da-f])\1{7}(-\1{4}){3}-\1{12}/i;

/** Drivers rename cards, and a dump can have a mistyped size, so neither alone proves anything. */
export function areOtherModels(a: ModelIdentity, b: ModelIdentity): boolean {
  if (a.pciId && b.pciId && a.pciId !== b.pciId) return true;
  if (a.name === b.name || !a.totalBytes || !b.totalBytes) return false;
  return Math.max(a.totalBytes / b.totalBytes, b.totalBytes / a.totalBytes) > OTHER_SIZE_RATIO;
}

/** A file names its host in its own words, as each container does, so only its machine counts. */
export function locationKeyOf(place: Pick<CardLocation, 'isFromAgent' | 'host' | 'machine' | 'pciAddress'>): string {
  return JSON.stringify([place.isFromAgent && place.host, place.machine, place.pciAddress]);
}

/** Takes the reports of two places in the order of time. One card may move and come back, but not twice over. */
function areTwoCards(reports: CardLocation[]): boolean {
  // A machine with two systems has a name for each.
  if (new Set(reports.map(({ setup }) => setup.os)).size > 1) return false;
  const isOneMachine = new Set(reports.map((report) => locationKeyOf({ ...report, pciAddress: null }))).size === 1;
  // An API that states no address has not shown another slot.
  if (isOneMachine && reports.some(({ pciAddress }) => pciAddress === null)) return false;
  if (reports.some(({ deviceId }) => BLANK_UUID.test(deviceId))) return true;
  let moves = 0;
  for (const [index, report] of reports.entries()) {
    const previous = reports[index - 1];
    if (!previous || locationKeyOf(previous) === locationKeyOf(report)) continue;
    // What agents held at one time is known better from their heartbeats.
    const isTooQuick = report.measuredAtMs - previous.measuredAtMs < LEAST_MOVE_MS;
    moves += 1;
    if (moves > 2 || (isTooQuick && !report.isFromAgent && !isOneMachine)) return true;
  }
  return false;
}

/** The places that hold another card than one of the places before them. Takes reports in the order of time. */
function rivalPlaces(reports: CardLocation[]): Set<string> {
  const located = reports.filter(({ host }) => host !== null);
  const rivals = new Set<string>();
  let earlier: CardLocation[][] = [];
  for (const [place, own] of groupBy(located, locationKeyOf)) {
    const [{ measuredAtMs: startMs, isFromAgent, deviceId }] = own as [CardLocation];
    // A place that had its last report long before is one that the card has left.
    const mayStillHold = (other: CardLocation[]): boolean =>
      BLANK_UUID.test(deviceId) || (other.at(-1) as CardLocation).measuredAtMs > startMs - LEAST_MOVE_MS;
    earlier = earlier.filter(mayStillHold);
    const isRival = earlier.some(
      (other) => other[0]?.isFromAgent === isFromAgent && areTwoCards([...other, ...own].sort(byTime)),
    );
    if (isRival) rivals.add(place);
    else earlier.push(own);
  }
  return rivals;
}

/** The order of measurement. Arrival settles a tie. */
export function byTime(a: ReportStamp, b: ReportStamp): number {
  return a.measuredAtMs - b.measuredAtMs || a.seq - b.seq;
}

function isClaimed({ isFromAgent, host, machine, measuredAtMs }: CardLocation, claim: Claim): boolean {
  return isFromAgent && host === claim.agent && (claim.machine || machine) === machine && measuredAtMs >= claim.sinceMs;
}

/**
 * Sorts the reports of one id into cards, each with its reports in the order of time. The card that reached the store
 * first has an empty `distinction`, and each other one a text that stays the same while its reports do.
 */
export function intoCards<Report extends CardLocation>(
  reports: Report[],
  claims: Claim[],
): { distinction: string; reports: Report[] }[] {
  const models: Report[][] = [];
  for (const report of reports.toSorted((a, b) => a.seq - b.seq)) {
    const model = models.find(([first]) => !areOtherModels((first as Report).setup, report.setup));
    if (model) model.push(report);
    else models.push([report]);
  }
  const cards = new Map<string, Report[]>();
  for (const [index, own] of models.entries()) {
    const { name, pciId, totalBytes } = (own[0] as Report).setup;
    const model = index === 0 ? '' : JSON.stringify([name, pciId, totalBytes]);
    const claimOf = (report: Report): Claim | undefined => claims.find((claim) => isClaimed(report, claim));
    const rivals = rivalPlaces(own.sort(byTime).filter((report) => !claimOf(report)));
    for (const report of own) {
      const claim = claimOf(report);
      const rivalPlace = rivals.has(locationKeyOf(report)) ? locationKeyOf(report) : '';
      const distinction = model + (claim ? JSON.stringify([claim.agent, claim.machine]) : rivalPlace);
      const card = cards.get(distinction) ?? [];
      card.push(report);
      cards.set(distinction, card);
    }
  }
  return [...cards].map(([distinction, own]) => ({ distinction, reports: own }));
}
