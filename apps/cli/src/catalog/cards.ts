import {
  cardQuerySchema,
  catalogQuerySchema,
  type DescribedCard,
  describeCard,
  FIGURES_CAUTION,
  formatCardFigure,
  formatFp64,
  formatPriceAmount,
  formatTeraflops,
  GATHERED_CAUTION,
  type ListedCard,
  listCards,
  type Page,
  parseQuery,
  priceLabel,
  sourcedFigures,
  usableLines,
  wordGathered,
} from '@tare/answers';
import { DOLLARS_ONLY, UNKNOWN_SPECS, withPrice } from '@tare/catalog';
import { openStore } from '@tare/store';
import type { GlobalOptions } from '../options.ts';
import { printJson, printLine, printNote, printTable } from '../output.ts';
import { askServer } from '../server.ts';

type Parameters = Record<string, string>;
type Options = GlobalOptions & { server?: string };

export async function runListCards(parameters: Parameters, { server, dataDir, json }: Options): Promise<void> {
  const cards: ListedCard[] = [];
  const store = server ? null : openStore(dataDir);
  for (let cursor: string | null = '0'; cursor !== null; ) {
    const query: Parameters = { ...parameters, cursor };
    const page: Page<ListedCard> = store
      ? listCards(store, parseQuery(catalogQuerySchema, query))
      : await askServer(server ?? '', '/api/v1/catalog', { query });
    cards.push(...page.items);
    cursor = page.next;
  }
  if (json) printJson(cards);
  else if (cards.length === 0) printNote('No card matches.');
  else printCards(cards.map(completed), parameters.sort?.replace('-', ''));
}

/** An older server sends neither the specifications nor `price`. */
function completed(card: ListedCard): ListedCard {
  const priced = card.price === undefined ? withPrice(card, DOLLARS_ONLY) : card;
  return { ...UNKNOWN_SPECS, ...card, ...priced };
}

const RATE_COLUMNS: Record<string, [head: string, format: (card: ListedCard) => string]> = {
  fp64: ['FP64', formatFp64],
  matrix: ['Matrix, dense', (card) => formatTeraflops(card.matrix16FlopsPerSecond)],
};

/** A rate has a column only when the list is sorted by it, so that the table fits a terminal. */
function printCards(cards: ListedCard[], sortKey = ''): void {
  const rate = RATE_COLUMNS[sortKey];
  const rows = cards.map((card) => {
    const [usable] = usableLines(card);
    return [
      card.name,
      formatCardFigure(card, 'advertisedBytes'),
      formatCardFigure(card, 'memoryType'),
      usable?.text ?? '',
      usable?.basis ?? '',
      formatCardFigure(card, 'bandwidthBytesPerSecond'),
      ...(rate ? [rate[1](card)] : []),
      formatCardFigure(card, 'powerWatts'),
      ...(card.price ? [formatPriceAmount(card.price), priceLabel(card.price)] : ['unknown', '']),
    ];
  });
  const head = [
    'Card',
    'Memory',
    'Type',
    'Usable',
    'Basis',
    'Bandwidth',
    ...(rate ? [rate[0]] : []),
    'Power',
    'Price',
    '',
  ];
  printTable(rows, { head, alignRight: [1, 3, 5, 6, 7, ...(rate ? [8] : [])] });
}

function printFigures(card: ListedCard): void {
  const figures = sourcedFigures(completed(card));
  const rows = figures.map(({ label, text, source }, index) => {
    // A title can say how a figure was derived. Many figures share one, so it is printed once.
    const isFirst = figures.findIndex((figure) => figure.source?.title === source?.title) === index;
    return [label, text, source?.url ? source.url + (isFirst ? `  ${source.title}` : '') : (source?.title ?? '')];
  });
  printLine(FIGURES_CAUTION);
  printTable([...rows, ...usableLines(card).map(({ text, api, basis }) => ['Usable', text, `${basis}: ${api}`])], {
    indent: 2,
  });
}

export async function runShow(text: string, query: Parameters, { server, dataDir, json }: Options): Promise<void> {
  const asked = parseQuery(cardQuerySchema, query);
  const card: DescribedCard = server
    ? await askServer(server, `/api/v1/catalog/${encodeURIComponent(text)}`, { query })
    : describeCard(openStore(dataDir), text, asked.api, asked);
  if (json) return printJson(card);
  printLine(`${card.name} (${card.id})`);
  printFigures(card);
  if (card.estimate) printLine('How the estimate was made');
  for (const reason of card.estimate?.reasons ?? []) printLine(`  ${reason}`);
  if (!card.estimate && (asked.os || asked.ecc || asked.display)) {
    printNote('This card has been measured, and --os, --ecc and --display change only an estimate.');
  }
  // An older server sends none.
  if (!card.gathered?.length) return;
  printLine(`What others have seen. ${GATHERED_CAUTION}`);
  printTable(
    card.gathered.map((figure) => {
      const { label, text, setup } = wordGathered(figure);
      return [label, text, setup, [figure.source.url, figure.note].filter(Boolean).join('  ')];
    }),
    { indent: 2 },
  );
}
