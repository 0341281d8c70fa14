import { arrayBytesOf, type FitWarning, type SetupChoice, spreadWarning, workloadWarnings } from '@tare/analysis';
import { buildCatalog, referenceReports } from '@tare/catalog';
import type { Report, Workload } from '@tare/schema';
import type { Store } from '@tare/store';
import { estimatorOf, isSliced, makeEstimator } from '../estimate/estimator.ts';
import { observeReport } from '../estimate/observations.ts';
import { type Candidate, candidatesOfReports, FIT_ORIGINS, supportsApi } from './candidates.ts';
import { cardsNamed } from './card-filter.ts';
import { type JudgedCard, judgeCandidates } from './judged.ts';
import { type FleetCard, type HostGroup, placesFor } from './machines.ts';
import { type Cheapest, cheapestOf, type FewestCards, fewestCardsOf, type PickedCard, smallestOf } from './picks.ts';
import { type CandidateScope, storedCandidates } from './stored-candidates.ts';

export interface FitScope extends Pick<CandidateScope, 'simulated' | 'label' | 'assume'> {
  /** Keeps the cards that have every word of it in their name, or its size on their box. */
  card?: string;
}

export interface FitAnswer {
  workload: Workload;
  /** One process's arrays, before rounding. */
  arrayBytes: number;
  warnings: FitWarning[];
  cards: JudgedCard[];
  /** Of the priced cards. It reads as advice to buy, so it is `tight` only where none `fits`. */
  cheapest: Cheapest | null;
  /** The smallest card that is sure to hold the job. */
  smallest: PickedCard | null;
  /** Where no card holds the job as it was asked: the fewest that would. */
  fewestCards: FewestCards | null;
  machines: FleetCard[];
  /** The fleet's hosts that hold the job on several of their cards. */
  hosts: HostGroup[];
}

function apiWarnings(leftOut: number): FitWarning[] {
  if (leftOut === 0) return [];
  const message = `The job asks for CUDA, so the cards that are not NVIDIA's are left out: ${leftOut} in all.`;
  return [{ code: 'api-unavailable', message }];
}

function migWarnings(candidates: Candidate[]): FitWarning[] {
  const hasMig = candidates.some(
    ({ report }) => report && (isSliced(report) || report.device.partition?.kind === 'mig'),
  );
  const message = 'A card with MIG on is judged by its slices, never whole: a process runs on one slice.';
  return hasMig ? [{ code: 'mig', message }] : [];
}

function setupWarnings(candidates: Candidate[], { os, ecc, display }: SetupChoice = {}): FitWarning[] {
  if (!(os || ecc || display) || candidates.every(({ estimate }) => estimate)) return [];
  const message =
    'The system, ECC and display that you chose change only estimates. A measured card is judged as it was measured.';
  return [{ code: 'setup-not-applied', message }];
}

function answer(workload: Workload, candidates: Candidate[], assume?: SetupChoice, store?: Store): FitAnswer {
  const able = candidates.filter((candidate) => supportsApi(candidate, workload.api));
  const cards = judgeCandidates(workload, able);
  const fewestCards = fewestCardsOf(cards);
  const places = store ? placesFor(store, workload, able) : { machines: [], hosts: [] };
  const isSpread = fewestCards !== null || places.hosts.length > 0 || cards.some(({ cardCount }) => cardCount > 1);
  return {
    workload,
    arrayBytes: arrayBytesOf(workload),
    warnings: [
      ...workloadWarnings(workload),
      ...(isSpread ? [spreadWarning(workload)] : []),
      ...migWarnings(able),
      ...setupWarnings(able, assume),
      ...apiWarnings(candidates.length - able.length),
    ],
    cards,
    cheapest: cheapestOf(cards),
    smallest: smallestOf(cards),
    fewestCards,
    ...places,
  };
}

/** Judges a job on the fleet, imports, reference results and catalogue, each from its smallest card up. */
export function answerFit(store: Store, workload: Workload, { card, ...scope }: FitScope = {}): FitAnswer {
  const place = ({ origin }: Candidate): number => FIT_ORIGINS.indexOf(origin);
  const candidates = cardsNamed(
    storedCandidates(store, { ...scope, api: workload.api }),
    card,
    estimatorOf(store),
  ).sort((a, b) => place(a) - place(b) || a.cardMemory.usable.lowBytes - b.cardMemory.usable.lowBytes);
  return answer(workload, candidates, scope.assume, store);
}

/** Judges a job on just these reports' cards, in their order. It needs no store. */
export function answerFitOnReports(reports: Report[], workload: Workload, { card, assume }: FitScope = {}): FitAnswer {
  const catalog = buildCatalog();
  const relatives = referenceReports().flatMap((report) => observeReport(catalog, report).observation ?? []);
  const estimator = makeEstimator(catalog, relatives);
  return answer(
    workload,
    cardsNamed(candidatesOfReports(estimator, reports, workload.api, assume), card, estimator),
    assume,
  );
}
