import { groupBy } from '@tare/analysis';
import {
  describeAllTaken,
  describeCovers,
  describeDemand,
  describeLeftOut,
  describeQuestion,
  detailsOfJob,
  formatLinkOf,
  formatPercent,
  formatPricePerGib,
  formatTotalPrice,
  formatUsable,
  hasUnsuited,
  heldBackBy,
  type Offer,
  type OfferGroup,
  offersInView,
  ownedRows,
  type PastUsage,
  type Purchase,
  priceLabel,
  SPEEDS_HINT,
  speedTableOf,
  VENDOR_FIGURE_COLUMNS,
  VENDORS_FIGURES,
} from '@tare/answers';
import { formatNumber } from '@tare/schema';
import { printLine, printTable } from '../output.ts';
import { printList } from './print-list.ts';

function linesUnder(offer: Offer): string[] {
  const { jobs, coverage, obstacles } = offer;
  return [
    ...obstacles.map(({ message }) => message),
    ...jobs.map((job) => `${job.workload}: ${[job.verdict, ...detailsOfJob(job, offer)].join(', ')}`),
    ...(coverage
      ? [
          `holds ${formatPercent(coverage.jobShare)} of past jobs, ${formatPercent(coverage.cardHourShare)} of their card-hours`,
          ...heldBackBy(coverage).map((cause) => `held back by ${cause}`),
        ]
      : []),
  ];
}

function printGroup({ title, offers, hiddenCount }: OfferGroup): void {
  printLine();
  printLine(`${title}:`);
  for (const offer of offers) {
    const { rank, option, price, basis } = offer;
    const cost = price ? ` (${priceLabel(price)}), ${formatPricePerGib(offer)} per GiB` : '';
    const place = rank ? `${rank}.` : '-';
    const usable = `${formatUsable(offer)} usable a ${offer.dies > 1 ? 'die' : 'card'} (${basis})`;
    printLine(`${place.padStart(4)} ${option}: ${formatTotalPrice(offer)}${cost}, ${usable}`);
    for (const line of linesUnder(offer)) printLine(`       ${line}`);
  }
  if (hiddenCount > 0) printLine(`     and ${formatNumber(hiddenCount)} more, which --all lists`);
}

function printFigures(offers: Offer[]): void {
  if (offers.length === 0) return;
  printLine();
  printLine(VENDORS_FIGURES);
  const rows = offers.map((offer) => [
    offer.option,
    ...VENDOR_FIGURE_COLUMNS.map(({ text }) => text(offer)),
    formatLinkOf(offer),
  ]);
  const head = ['Option', ...VENDOR_FIGURE_COLUMNS.map((column) => column.head), 'Link'];
  printTable(rows, { head, alignRight: VENDOR_FIGURE_COLUMNS.map((_, index) => index + 1), indent: 2 });
  const cautions = offers.flatMap(({ option, cautions }) => cautions.map(({ message }) => ({ option, message })));
  printList(
    'Cautions:',
    [...groupBy(cautions, ({ message }) => message)].map(
      ([message, own]) => `${own.map(({ option }) => option).join('; ')}: ${message}`,
    ),
  );
}

function printSpeeds(offers: Offer[]): void {
  const table = speedTableOf(offers);
  if (!table) return;
  printLine();
  printLine(SPEEDS_HINT);
  const rows = table.rows.map(({ label, cells }) => [label, ...cells]);
  const alignRight = table.cardNames.map((_, index) => index + 1);
  printTable(rows, { head: ['', ...table.cardNames], alignRight, indent: 2 });
}

function printOwned(usage: PastUsage): void {
  printLine();
  printLine("The lab's own cards:");
  const rows = ownedRows(usage).map((one) => [
    one.model,
    formatNumber(one.cards),
    formatPercent(one.takenShare),
    describeAllTaken(one),
  ]);
  printTable(rows, { head: ['Model', 'Cards', 'Taken', 'All taken at once'], alignRight: [1, 2], indent: 2 });
}

export function printPurchase(purchase: Purchase, showsAll: boolean): void {
  const { recommendation, workloads, usage, notes, sources } = purchase;
  printLine(recommendation.headline);
  printLine(describeQuestion(purchase));
  for (const note of notes) printLine(note);
  printList('What for:', describeDemand(purchase));
  printList('Why:', recommendation.reasons);
  printList('Other choices:', recommendation.alternatives);
  printList('Still uncertain:', recommendation.uncertainties);
  const groups = offersInView(purchase, showsAll);
  for (const group of groups) printGroup(group);
  const leftOut = describeLeftOut(purchase);
  if (leftOut)
    printLine(`${leftOut}${hasUnsuited(purchase) ? ' --all takes in those that do not suit the work.' : ''}`);
  const offers = groups.flatMap((group) => group.offers);
  printFigures(offers);
  printSpeeds(offers);
  if (usage) printOwned(usage);
  printList(
    'What the needs rest on:',
    workloads.flatMap(({ name, notes }) => (notes.length > 0 ? `“${name}”: ${notes.join(' ')}` : [])),
  );
  printList(
    'Sources:',
    sources.map((source) => `${source.title}${source.url ? ` <${source.url}>` : ''}: ${describeCovers(source)}`),
  );
}
