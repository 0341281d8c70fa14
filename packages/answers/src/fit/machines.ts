import {
  AVAILABILITIES,
  type Availability,
  availabilityOf,
  canStart,
  fewestCards,
  freeBytesOf,
  holds,
  judge,
} from '@tare/analysis';
import type { Workload } from '@tare/schema';
import { type CardNow, listCardsNow, listHostStatuses, type Store } from '@tare/store';
import type { Candidate, FitDevice } from './candidates.ts';

/** One of the fleet's cards that is large enough for the job. */
export interface FleetCard extends FitDevice {
  name: string;
  availability: Availability;
  /** What a job would get now, beside what others hold. Null where no monitor tells. */
  freeBytes: number | null;
  /** What it gets with nothing else on the card. */
  clearBytes: number;
}

/** The like cards of one host, which between them hold a job that needs `cardCount` of them. */
export interface HostGroup {
  host: string | null;
  name: string;
  cardCount: number;
  deviceIds: string[];
  /** Those that are idle, or have room beside what runs. */
  freeCount: number;
  /** That of the busiest card among the best `cardCount`. */
  availability: Availability;
}

const rankOf = ({ availability }: { availability: Availability }): number => AVAILABILITIES.indexOf(availability);

function clearBytesOf({ cardMemory, report, estimate }: Candidate): number {
  // What others held during the probe, such as a desktop, is already out of a measured usable figure.
  return cardMemory.usable.lowBytes + (estimate ? 0 : (report?.memory.otherProcessBytes ?? 0));
}

function cardsOfOnlineHosts(store: Store): Map<string, CardNow[]> {
  const cards = listCardsNow(store);
  for (const { name, status } of listHostStatuses(store)) if (status !== 'online') cards.delete(name);
  return cards;
}

interface Sized {
  candidate: Candidate;
  /** The count that was asked for where that holds the job, and else the fewest that do. */
  cardCount: number;
  isAsAsked: boolean;
}

function sizedFor(workload: Workload, candidate: Candidate): Sized | [] {
  const { verdict, cardCount: asked } = judge(workload, candidate.cardMemory);
  const cardCount = holds(verdict) ? asked : fewestCards(workload, candidate.cardMemory);
  // A process sees only one slice of a partitioned card.
  if (cardCount === null || (cardCount > 1 && candidate.report?.device.partition)) return [];
  return { candidate, cardCount, isAsAsked: holds(verdict) };
}

/** By the agents' latest heartbeats, those that could start the job now come first. */
export function placesFor(
  store: Store,
  workload: Workload,
  candidates: Candidate[],
): { machines: FleetCard[]; hosts: HostGroup[] } {
  const sized = candidates
    .filter(({ origin }) => origin === 'fleet')
    .flatMap((candidate) => sizedFor(workload, candidate));
  const online = sized.length > 0 ? cardsOfOnlineHosts(store) : new Map<string, CardNow[]>();
  const machines: FleetCard[] = [];
  const groups = new Map<string, Omit<Sized, 'candidate'> & { members: FleetCard[] }>();
  for (const { candidate, cardCount, isAsAsked } of sized) {
    const { name, devices } = candidate;
    const clearBytes = clearBytesOf(candidate);
    const spareBytes = clearBytes - judge({ ...workload, cards: cardCount }, candidate.cardMemory).total.highBytes;
    for (const { host, deviceId, deviceKey } of devices) {
      const now = online.get(host ?? '')?.find(({ id }) => id === deviceId);
      const state = {
        availability: availabilityOf(now, spareBytes),
        freeBytes: freeBytesOf(now, clearBytes),
        clearBytes,
      };
      const machine = { host, deviceId, deviceKey, name, ...state };
      if (cardCount === 1) {
        if (isAsAsked) machines.push(machine);
        continue;
      }
      const key = JSON.stringify([host, name, cardCount, isAsAsked]);
      const group = groups.get(key) ?? { cardCount, isAsAsked, members: [] };
      groups.set(key, group);
      group.members.push(machine);
    }
  }

  const hosts: HostGroup[] = [];
  for (const { cardCount, isAsAsked, members } of groups.values()) {
    const last = members.toSorted((a, b) => rankOf(a) - rankOf(b))[cardCount - 1];
    if (!last) continue;
    const { host, name, availability } = last;
    const freeCount = members.filter((member) => canStart(member.availability)).length;
    hosts.push({ host, name, cardCount, deviceIds: members.map(({ deviceId }) => deviceId), freeCount, availability });
    // A free card cannot start the job without enough free neighbours.
    if (isAsAsked)
      machines.push(...members.map((member) => (rankOf(member) < rankOf(last) ? { ...member, availability } : member)));
  }
  return {
    machines: machines.sort((a, b) => rankOf(a) - rankOf(b)),
    hosts: hosts.sort((a, b) => rankOf(a) - rankOf(b) || a.cardCount - b.cardCount),
  };
}
