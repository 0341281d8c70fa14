import { describeWorkload, formatGrid, LIMIT_LABELS } from '@tare/analysis';
import {
  AVAILABILITY_LABELS,
  commonRemarks,
  describeCheapest,
  describeFree,
  describePicks,
  describeSmallest,
  exampleCardOf,
  FIT_ORIGIN_LABELS,
  FIT_ORIGINS,
  type FitAnswer,
  formatCardsNeeded,
  formatFreeCards,
  formatNeed,
  formatPrice,
  formatSetup,
  formatUsable,
  type JudgedCard,
  nameWithCount,
  PICK_LABELS,
  remarksOn,
  shortlist,
  singleCardsToList,
  termRows,
} from '@tare/answers';
import { formatBytes, formatNumber } from '@tare/schema';
import { printLine, printTable } from '../output.ts';
import { printList } from './print-list.ts';
import type { Verification } from './verify.ts';

const CATALOG_ROWS = 8;
const MACHINE_ROWS = 12;
/** Up to this many cards each get their need taken apart. */
const DETAILED_CARDS = 3;
const BAR_CELLS = 16;

/** Need against usable. What does not fit runs past the bracket. */
function bar({ needBytes, usableBytes }: JudgedCard): string {
  if (!usableBytes) return '';
  const cells = Math.min(BAR_CELLS, Math.ceil((needBytes / usableBytes) * BAR_CELLS));
  return `[${'#'.repeat(cells).padEnd(BAR_CELLS, '.')}]${needBytes > usableBytes ? '#' : ''}`;
}

function rowOf(card: JudgedCard): string[] {
  const { devices, verdict, limit, basis, headroomBytes } = card;
  return [
    devices.length > 1 ? `${nameWithCount(card)} (${devices.length} alike)` : nameWithCount(card),
    card.origin === 'catalog' ? `${formatSetup(card)}, ${formatPrice(card.price)}` : formatSetup(card),
    limit ? `${verdict}: ${LIMIT_LABELS[limit]}` : verdict,
    card.needEstimated && basis !== 'estimated' ? `${basis}, need estimated` : basis,
    formatBytes(headroomBytes),
    bar(card),
  ];
}

/** Each is printed where some card has something to say in it. */
const FURTHER_COLUMNS: [head: string, cell: (card: JudgedCard) => string][] = [
  [
    'Cards needed',
    ({ cardsNeeded, cardCount }) => (cardsNeeded === cardCount ? '' : formatCardsNeeded({ cardsNeeded })),
  ],
  ['Sequences', ({ maxSequences }) => (maxSequences === undefined ? '' : formatNumber(maxSequences))],
  ['Largest grid', ({ largestGrid }) => (largestGrid ? formatGrid(largestGrid).replaceAll(' ', '') : '')],
];

function printCards(title: string, cards: JudgedCard[]): void {
  const further = FURTHER_COLUMNS.filter(([, cell]) => cards.some(cell));
  const head = [title, '', 'Verdict', 'Basis', 'Headroom', '', ...further.map(([name]) => name)];
  printLine();
  printTable(
    cards.map((card) => [...rowOf(card), ...further.map(([, cell]) => cell(card))]),
    { head, alignRight: [4] },
  );
}

function printTerms(card: JudgedCard): void {
  printLine();
  printLine(`${card.cardCount > 1 ? 'The fullest of ' : ''}${nameWithCount(card)} (${formatSetup(card)})`);
  printTable([...termRows(card), ['need', formatNeed(card)], ['usable', formatUsable(card)]], {
    alignRight: [1],
    indent: 2,
  });
}

function printDetails(card: JudgedCard): void {
  printTerms(card);
  for (const remark of remarksOn(card)) printLine(`  - ${remark}`);
}

/** Cards with the same remarks share a list. */
function printRemarks(cards: JudgedCard[]): void {
  const common = commonRemarks(cards);
  printList('On every card', common);
  const namesByRemarks = new Map<string, string[]>();
  for (const card of cards) {
    const key = JSON.stringify(remarksOn(card).filter((remark) => !common.includes(remark)));
    namesByRemarks.set(key, [...(namesByRemarks.get(key) ?? []), card.name]);
  }
  for (const [remarks, [first, ...others]] of namesByRemarks) {
    printList(
      others.length > 2 ? `${first} and ${others.length} more` : [first, ...others].join(', '),
      JSON.parse(remarks),
    );
  }
}

function printPlaces(title: string, rows: string[][]): void {
  if (rows.length === 0) return;
  printLine();
  printLine(title);
  printTable(rows.slice(0, MACHINE_ROWS), { indent: 2 });
  if (rows.length > MACHINE_ROWS) printLine(`  and ${formatNumber(rows.length - MACHINE_ROWS)} more`);
}

function printMachines(answer: FitAnswer): void {
  printPlaces(
    'Machines that are large enough',
    singleCardsToList(answer).map((machine) => [
      machine.host ?? '',
      machine.name,
      machine.deviceId,
      AVAILABILITY_LABELS[machine.availability],
      describeFree(machine),
    ]),
  );
  printPlaces(
    'Hosts that hold it on several cards',
    answer.hosts.map((group) => [
      group.host ?? '',
      nameWithCount(group),
      `${formatFreeCards(group)} free`,
      AVAILABILITY_LABELS[group.availability],
    ]),
  );
}

function pickLines(answer: FitAnswer): string[] {
  const { cards, cheapest, smallest, fewestCards } = answer;
  const hasChoice = cards.length > 1;
  const lines: string[] = [];
  if (hasChoice && smallest)
    lines.push(`${PICK_LABELS.smallest}: ${nameWithCount(smallest)}, ${describeSmallest(smallest)}`);
  if (hasChoice && cheapest)
    lines.push(`${PICK_LABELS.cheapest}: ${nameWithCount(cheapest)}, ${describeCheapest(cheapest)}`);
  if (fewestCards) {
    lines.push(
      `${PICK_LABELS.fewestCards}: ${nameWithCount(fewestCards)}. --cards auto judges each card at its own count.`,
    );
  } else if (!smallest && cards.some(({ usableBytes }) => usableBytes !== null)) {
    lines.push('No number of these cards is sure to hold it: more cards do not divide what limits it.');
  }
  const caution = hasChoice ? describePicks(answer) : null;
  return caution ? [...lines, caution] : lines;
}

export function printFit(answer: FitAnswer, wholeCatalog: boolean): void {
  const { workload, arrayBytes, warnings, cards } = answer;
  printLine(`${workload.name ?? 'The job'}: ${describeWorkload(workload)}`);
  if (arrayBytes > 0)
    printLine(`Arrays of one process: ${formatNumber(arrayBytes)} bytes (${formatBytes(arrayBytes)})`);
  for (const { code, message } of warnings) printLine(`Warning (${code}): ${message}`);

  const shown: JudgedCard[] = [];
  for (const origin of FIT_ORIGINS) {
    const all = cards.filter((card) => card.origin === origin);
    if (all.length === 0) continue;
    const listed = origin === 'catalog' && !wholeCatalog ? shortlist(all, CATALOG_ROWS) : all;
    printCards(FIT_ORIGIN_LABELS[origin], listed);
    if (listed.length < all.length) printLine(`and ${all.length - listed.length} more: add --all, or --card NAME`);
    shown.push(...listed);
  }
  const example = exampleCardOf(answer);
  if (cards.length > DETAILED_CARDS && workload.model && example) printTerms(example);
  if (cards.length > DETAILED_CARDS) printRemarks(shown);
  else cards.forEach(printDetails);
  printMachines(answer);
  const picks = pickLines(answer);
  if (picks.length > 0) printLine();
  for (const line of picks) printLine(line);
}

export function printVerification(verification: Verification): void {
  const { name, predicted, headroomBytes, agrees } = verification;
  const step = verification.outcome === 'refused' ? ` at ${verification.step}` : '';
  const reason = verification.outcome === 'held' ? 'everything was held at once' : verification.reason;
  printLine();
  printLine(`Verified on ${name}`);
  const rows = [
    ['Predicted', `${predicted}, with a headroom of ${formatBytes(headroomBytes)}`],
    ['Outcome', `${verification.outcome}${step}: ${reason}`],
  ];
  printTable(rows, { indent: 2 });
  if (agrees !== null)
    printLine(agrees ? '  They agree.' : '  They disagree. Trust the outcome, and probe the card again.');
}
