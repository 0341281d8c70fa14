import { describeWorkload, type PurchaseSort, rankOptions, spreadWarning, workloadWarnings } from '@tare/analysis';
import type { Money } from '@tare/catalog';
import { listWorkloads, readCatalog, readWorkload, type SavedWorkload, type Store } from '@tare/store';
import { setupChoiceOf } from '../catalog/mod.ts';
import { estimatorOf } from '../estimate/mod.ts';
import { priceOf } from '../fit/judged.ts';
import { describeRate, parseTeamAmount } from '../money/mod.ts';
import { citationsOf } from './citations.ts';
import { readPastDemand } from './history.ts';
import { purchaseJobOf } from './jobs.ts';
import { isUndecided, narrowed, qualifies, sortOut } from './long-list.ts';
import { type ModelForSale, modelNameOf, modelsForSale } from './models.ts';
import { type Offer, offerOf, type PurchaseCriteria, smallestOfferOf } from './offer.ts';
import { HISTORY_FILTER, PurchaseError, type PurchaseQuery, readingParameter, USUAL_MAX_CARDS } from './query.ts';
import { recommend } from './recommendation.ts';
import type { Citation, LeftOut, PastUsage, Recommendation } from './shapes.ts';
import { readShortlist } from './shortlist.ts';
import { offersInView } from './view.ts';

interface ChosenWorkload extends SavedWorkload {
  summary: string;
  /** What its need rests on. */
  notes: string[];
}

/** The options, in their order. */
export interface Ranking {
  generatedAt: string;
  sort: PurchaseSort;
  workloads: ChosenWorkload[];
  /** Sure to hold every workload, and within any budget, best first. With a shortlist, of that alone. */
  cards: Offer[];
  /** No workload is sure to fail on these, and some are not sure to hold. */
  undecided: Offer[];
  ruledOutCount: number;
  /** Every option that was asked for, whether or not it qualifies. */
  shortlist: Offer[];
  /** Every other card that has a quote, likewise. */
  quoted: Offer[];
  leftOut: LeftOut[];
  budget: Money | null;
  /** Null where each job stays on the cards that it was saved for. */
  maxCards: number | null;
  currency: string;
  /** To the dollar, in words. Null for the dollar itself. */
  rate: string | null;
  usage: PastUsage | null;
  /** How the question was read. */
  notes: string[];
}

export interface Purchase extends Ranking {
  recommendation: Recommendation;
  /** Of the figures of the options in view. */
  sources: Citation[];
}

function refuseUsageOptions(query: PurchaseQuery): void {
  const filters = Object.keys(HISTORY_FILTER) as (keyof typeof HISTORY_FILTER)[];
  const given = query.sort === 'card-hours' ? 'sort' : filters.find((name) => query[name] !== undefined);
  if (given) throw new PurchaseError(given, 'this is about past jobs, so take them as the demand (--from-usage)');
}

function criteriaOf(store: Store, query: PurchaseQuery): PurchaseCriteria {
  const { workload: names = [], card, budget, maxCards, fromUsage } = query;
  if (!fromUsage) refuseUsageOptions(query);
  const { currencies } = readCatalog(store);
  const amount = budget?.trim() ? readingParameter('budget', () => parseTeamAmount(budget, currencies)) : null;
  const named = [...new Set(names)].map((name) => readWorkload(store, name));
  const asksForOptions = amount !== null || fromUsage || card?.some((text) => text.trim() !== '');
  return {
    jobs: (named.length > 0 || fromUsage ? named : listWorkloads(store)).map(purchaseJobOf),
    history: fromUsage ? readPastDemand(store, query) : null,
    budget: amount === null ? null : { amount, currency: currencies.team.code },
    maxCards: maxCards ?? (asksForOptions ? USUAL_MAX_CARDS : null),
    isMaxGiven: maxCards !== undefined,
  };
}

/** Those with a rank come first, in its order. */
function inOrder(offers: Offer[], sort: PurchaseSort): Offer[] {
  const place = (offer: Offer): number => offer.rank ?? Number.MAX_SAFE_INTEGER - Number(isUndecided(offer));
  return rankOptions(offers, sort).sort((a, b) => place(a) - place(b));
}

function chosenWorkloads({ jobs }: PurchaseCriteria, offers: Offer[]): ChosenWorkload[] {
  return jobs.map(({ saved }, index) => {
    const { workload } = saved;
    const isSpread = offers.some((offer) => offer.jobs[index]?.spread);
    const warnings = [...workloadWarnings(workload), ...(isSpread ? [spreadWarning(workload)] : [])];
    return { ...saved, summary: describeWorkload(workload), notes: warnings.map(({ message }) => message) };
  });
}

function rank(store: Store, query: PurchaseQuery): Ranking {
  const criteria = criteriaOf(store, query);
  const estimator = estimatorOf(store);
  const { jobs, history, budget, maxCards } = criteria;
  const { sort = history ? 'card-hours' : 'price' } = query;
  const apis = jobs.map(({ saved }) => saved.workload.api);
  const all = modelsForSale(store, apis, { simulated: query.source !== undefined, assume: setupChoiceOf(query) });
  const usuals = all.map(({ usual }) => usual);
  const { options, notes } = readingParameter('card', () => readShortlist(query.card ?? [], usuals, estimator));
  const wanted = narrowed(all, query, estimator);
  const hasDemand = history ? history.usage.judged.jobs > 0 : jobs.length > 0;
  const models = new Map(hasDemand ? all.map((model) => [model.key, model]) : []);

  const typed = options.flatMap(({ key, count }) => {
    const model = models.get(key);
    if (!model) return [];
    return count === null ? smallestOfferOf(model, criteria) : offerOf(model, count, criteria);
  });
  const shortlist = [...new Map(typed.map((offer) => [offer.option, offer])).values()];
  const isShortlist = options.length > 0;
  const others = [...models.values()].filter(({ key }) => !options.some((option) => option.key === key));
  const isListed = (model: ModelForSale): boolean => !isShortlist && wanted.has(model);
  const hasQuote = ({ usual }: ModelForSale): boolean => priceOf(usual.card)?.basis === 'quote';
  const judged = others
    .filter((model) => isListed(model) || hasQuote(model))
    .map((model) => ({ model, offer: smallestOfferOf(model, criteria) }));
  const offersOf = (test: (model: ModelForSale) => boolean): Offer[] =>
    judged.flatMap(({ model, offer }) => (test(model) ? offer : []));

  const { kept, leftOut, ruledOutCount } = sortOut([...shortlist, ...offersOf(isListed)], query, criteria, isShortlist);
  const cards = rankOptions(kept.filter(qualifies), sort);
  for (const [index, offer] of cards.entries()) offer.rank = index + 1;
  const filtered = isShortlist ? [] : others.filter((model) => !wanted.has(model) && !hasQuote(model));
  if (filtered.length > 0) leftOut.push({ reason: 'filter', names: filtered.map(({ usual }) => modelNameOf(usual)) });
  if (isShortlist && wanted.size < all.length) notes.push('A shortlist is not narrowed by vendor, kind or name.');
  const { team } = estimator.catalog.currencies;
  return {
    generatedAt: new Date().toISOString(),
    sort,
    workloads: chosenWorkloads(criteria, [...kept, ...shortlist]),
    cards,
    undecided: rankOptions(kept.filter(isUndecided), sort),
    ruledOutCount,
    shortlist: inOrder(shortlist, sort),
    quoted: inOrder(offersOf(hasQuote), sort),
    leftOut,
    budget,
    maxCards,
    currency: team.code,
    rate: describeRate(team),
    usage: history?.usage ?? null,
    notes,
  };
}

/** Ranks the options that hold each of the chosen workloads, one at a time, and makes the case for one. */
export function answerPurchase(store: Store, query: PurchaseQuery): Purchase {
  const ranking = rank(store, query);
  const recommendation = recommend(ranking);
  const inView = offersInView({ ...ranking, recommendation }).flatMap(({ offers }) => offers);
  return { ...ranking, recommendation, sources: citationsOf(inView, readCatalog(store)) };
}
