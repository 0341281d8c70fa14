import { formatGrid, holds, LIMIT_LABELS } from '@tare/analysis';
import {
  commonRemarks,
  FIT_ORIGIN_LABELS,
  type FitOrigin,
  formatCardsNeeded,
  formatNeed,
  formatPrice,
  formatSetup,
  formatUsable,
  type JudgedCard,
  remarksOn,
  shortlist,
} from '@tare/answers';
import { formatBytes, formatNumber } from '@tare/schema';
import { BasisBadge, type Column, Panel, Prose, Table, useUrlWith, type View } from '../frame/mod.ts';
import { NeedChart } from './need-chart.tsx';
import { useEvidencePath, VerdictBadge } from './parts.tsx';

const CATALOG_ROWS = 8;
const FLEET_ROWS = 24;

const COLUMNS: Column<JudgedCard>[] = [
  {
    head: 'Card',
    cell: (card) => (
      <>
        <a href={useEvidencePath(card)}>{card.name}</a>
        <small class="wordy">
          {[
            card.devices.length > 1 && `${card.devices.length} alike`,
            card.dies > 1 && `by the die, of which it has ${card.dies}`,
            formatSetup(card),
            card.price && formatPrice(card.price),
          ]
            .filter(Boolean)
            .join(' · ')}
        </small>
      </>
    ),
  },
  {
    head: 'Verdict',
    cell: ({ verdict, limit }) => (
      <>
        <VerdictBadge verdict={verdict} />
        {limit && <small>{LIMIT_LABELS[limit]}</small>}
      </>
    ),
  },
  {
    head: 'Need',
    numeric: true,
    cell: (card) => (
      <>
        {formatNeed(card)}
        <small>
          {[card.needEstimated && 'estimated', card.cardCount > 1 && `on each of ${card.cardCount}`]
            .filter(Boolean)
            .join(', ')}
        </small>
      </>
    ),
  },
  { head: 'Usable', numeric: true, cell: formatUsable },
  { head: 'Basis', cell: ({ basis }) => <BasisBadge basis={basis} /> },
  { head: 'Headroom', numeric: true, cell: ({ headroomBytes }) => formatBytes(headroomBytes) },
];

/** Each is shown where some card has something to say in it. */
const FURTHER_COLUMNS: (Column<JudgedCard> & { matters: (card: JudgedCard) => boolean })[] = [
  {
    head: 'Cards needed',
    numeric: true,
    matters: ({ cardsNeeded }) => cardsNeeded !== 1,
    cell: formatCardsNeeded,
  },
  {
    head: 'Sequences it holds',
    numeric: true,
    matters: ({ maxSequences }) => maxSequences !== undefined,
    cell: ({ maxSequences }) => formatNumber(maxSequences ?? 0),
  },
  {
    head: 'Largest grid',
    numeric: true,
    matters: ({ largestGrid }) => largestGrid !== null,
    cell: ({ largestGrid }) => (largestGrid ? formatGrid(largestGrid) : 'none'),
  },
];

function remarksColumn(remarksOf: (card: JudgedCard) => string[]): Column<JudgedCard> {
  return {
    head: 'Advice and notes',
    cell: (card) =>
      remarksOf(card).map((text) => (
        <small class="wordy">
          <Prose text={text} />
        </small>
      )),
  };
}

/** A few cards get a chart and advice. All of many are a plain table, which scrolls. */
export function CardTable({
  origin,
  cards,
  showAll,
}: {
  origin: FitOrigin;
  cards: JudgedCard[];
  showAll: boolean;
}): View {
  const title = FIT_ORIGIN_LABELS[origin];
  const rows = origin === 'catalog' ? CATALOG_ROWS : FLEET_ROWS;
  const hasMany = cards.length > rows;
  const isCut = hasMany && !showAll;
  const isLong = hasMany && showAll;
  const listed = hasMany ? shortlist(cards, showAll ? cards.length : rows) : cards;
  const common = commonRemarks(listed);
  const own = (card: JudgedCard): string[] => remarksOn(card).filter((remark) => !common.includes(remark));
  const columns = [
    ...COLUMNS,
    ...FURTHER_COLUMNS.filter(({ matters }) => listed.some(matters)),
    ...(!isLong && listed.some((card) => own(card).length > 0) ? [remarksColumn(own)] : []),
  ];
  const holding = cards.filter(({ verdict }) => holds(verdict)).length;
  const suited = cards.some(({ caution }) => caution) ? ' of those that suit the work' : '';
  const order = holding > 0 ? `The cheapest${suited} come first.` : 'The nearest come first.';
  return (
    <Panel
      title={title}
      hint={`The job is sure to fit ${holding} of ${cards.length}.${hasMany ? ` ${order}` : ''}`}
      actions={
        hasMany && (
          <a href={`${useUrlWith({ all: isCut ? 'true' : null, stored: null })}#answer`}>
            {isCut ? `Show all ${cards.length}` : 'Show fewer'}
          </a>
        )
      }
    >
      {!isLong && <NeedChart label={`${title}: need against usable memory`} cards={listed} />}
      {common.map((remark) => (
        <p>
          <Prose text={remark} />
        </p>
      ))}
      <div class={isLong ? 'long-table' : undefined}>
        <Table caption={`${title}: verdicts`} columns={columns} rows={listed} />
      </div>
    </Panel>
  );
}
