// What bars an option, and what only counts against it.
import {
  canSpread,
  countOf,
  describeFp64Lack,
  isBuiltIn,
  isInDoubles,
  isOld,
  isSmallComputer,
  lacksFp64,
} from '@tare/analysis';
import type { Card } from '@tare/catalog';
import { formatBytes, formatNumber, type Workload } from '@tare/schema';
import type { JobFit } from './jobs.ts';
import type { Offer, PurchaseCriteria } from './offer.ts';
import type { Caution, Obstacle } from './shapes.ts';
import { formatWholeMoney } from './wording.ts';

/** Modules come four or eight to a board. */
const MODULES_ON_A_BOARD = 4;

function describeRemedy({ cardsNeeded }: JobFit, workload: Workload, card: Card | null): string {
  if (!canSpread(workload)) return ' It is a recorded peak, so it stays on one card.';
  if (cardsNeeded === null || isBuiltIn(card)) return '';
  const cards = Math.ceil(cardsNeeded / (card?.dies ?? 1));
  return cards > 1 ? ` ${formatNumber(cards)} cards would hold it.` : ' Spread over its dies, one card would hold it.';
}

function obstacleOfJob(fit: JobFit, workload: Workload, card: Card | null): Obstacle | null {
  const { verdict, barredBy, headroomBytes } = fit;
  const name = `“${fit.workload}”`;
  if (barredBy === 'api') {
    const memory = headroomBytes >= 0 ? ' Its memory would hold a port.' : '';
    return { code: 'needs-cuda', message: `${name} is a CUDA job, and CUDA runs on NVIDIA's cards alone.${memory}` };
  }
  if (barredBy === 'card-count') {
    const remedy = headroomBytes >= 0 ? ' Saved with its cards as auto, it would hold.' : '';
    return { code: 'too-few-cards', message: `${name} is saved for ${workload.cards} cards.${remedy}` };
  }
  const remedy = describeRemedy(fit, workload, card);
  if (verdict === 'no') return { code: 'too-small', message: `Too small for ${name}.${remedy}` };
  if (verdict !== 'unknown') return null;
  const doubt = headroomBytes < 0 ? `may be ${formatBytes(-headroomBytes)} short` : 'may be refused its largest array';
  return { code: 'undecided', message: `Not sure to hold ${name}, which ${doubt}.${remedy}` };
}

export function obstaclesTo(
  offer: Offer,
  card: Card | null,
  { jobs, budget, maxCards, isMaxGiven }: PurchaseCriteria,
): Obstacle[] {
  const obstacles = jobs.flatMap(
    ({ saved }, index) => obstacleOfJob(offer.jobs[index] as JobFit, saved.workload, card) ?? [],
  );
  const { price } = offer.totals;
  if (isMaxGiven && maxCards !== null && offer.cardCount > maxCards) {
    obstacles.push({ code: 'too-many-cards', message: `More than the limit of ${countOf(maxCards, 'card')}.` });
  }
  if (budget && price === null) {
    obstacles.push({ code: 'no-price', message: 'No price, so it cannot be set against the budget. Enter a quote.' });
  }
  if (budget && price && price.amount > budget.amount) {
    const excess = formatWholeMoney({ ...budget, amount: price.amount - budget.amount });
    obstacles.push({ code: 'over-budget', message: `Over the budget by ${excess}.` });
  }
  return obstacles;
}

function cautionOnDoubles(card: Card | null): Caution | null {
  if (card && lacksFp64(card)) return { code: 'fp64', message: describeFp64Lack(card) };
  return card?.fp64 ? null : { code: 'fp64-unknown', message: 'Its FP64 rate is not known.' };
}

/** A small computer with much memory is a fair way to run a language model for one user, and no way to do more. */
function cautionOnKind({ cardCount }: Offer, card: Card, { jobs, history }: PurchaseCriteria): Caution | null {
  if (isOld(card)) return { code: 'old', message: 'Its design is of 2016 or before, and libraries are dropping it.' };
  if (!isSmallComputer(card)) return null;
  if (cardCount > 1)
    return { code: 'built-in', message: `It is built in, so this is ${cardCount} separate computers.` };
  if (card.segment === 'laptop')
    return { code: 'built-in', message: "It is a laptop's chip, and is not sold as a card." };
  const onlyInfers =
    !history && jobs.every(({ saved: { workload } }) => workload.model && (workload.model.task ?? 'infer') === 'infer');
  return onlyInfers
    ? null
    : { code: 'built-in', message: 'It is a chip in a small computer, and far slower than a card.' };
}

function cautionOnSale({ cardCount }: Offer, { formFactor, gpusPerBoard }: Card): Caution | null {
  if (formFactor === 'module' && cardCount % (MODULES_ON_A_BOARD * gpusPerBoard) !== 0) {
    return { code: 'module', message: 'It is a module, sold in servers that usually have 4 or 8, and not as a card.' };
  }
  if (cardCount % gpusPerBoard === 0) return null;
  return { code: 'board', message: `It is one of the ${gpusPerBoard} GPUs of a board that is sold whole.` };
}

function cautionOnLink({ jobs, link }: Offer, card: Card | null): Caution | null {
  const cards = Math.ceil(Math.max(1, ...jobs.map(({ cardCount }) => cardCount)) / (card?.dies ?? 1));
  if (cards === 1 || isBuiltIn(card)) return null;
  if (link === null)
    return {
      code: 'link-unknown',
      message: 'The link between the cards is not known, and a slow one slows a spread job.',
    };
  if (link.name.startsWith('PCIe'))
    return { code: 'pcie', message: 'The cards have no link but PCIe, which slows a job that is spread over them.' };
  if (link.maxCards === null || cards <= link.maxCards) return null;
  return {
    code: 'pcie',
    message: `Its ${link.name} joins ${link.maxCards} cards, so a job on ${cards} also crosses PCIe or a network.`,
  };
}

export function cautionsOn(offer: Offer, card: Card | null, criteria: PurchaseCriteria): Caution[] {
  return [
    criteria.jobs.some(({ saved }) => isInDoubles(saved.workload)) ? cautionOnDoubles(card) : null,
    card && cautionOnKind(offer, card, criteria),
    card && cautionOnSale(offer, card),
    cautionOnLink(offer, card),
  ].filter((caution) => caution !== null);
}
