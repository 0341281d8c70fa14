import {
  describeEvidence,
  detailsOfJob,
  formatLinkOf,
  formatPercent,
  formatPriceAmount,
  formatPricePerGib,
  formatTotalPrice,
  formatUsable,
  heldBackBy,
  type Offer,
  type OfferGroup,
  type Purchase,
  priceLabel,
  SPEEDS_HINT,
  type SpeedRow,
  speedTableOf,
  VENDOR_FIGURE_COLUMNS,
} from '@tare/answers';
import { evidencePath, VerdictBadge } from '../fit/parts.tsx';
import { Badge, BasisBadge, type Column, Panel, Table, type View } from '../frame/mod.ts';

const lines = (texts: (string | false | null)[]): View[] =>
  texts.flatMap((text) => (text ? <small>{text}</small> : []));

/** As `lines`, for sentences, which take a whole row where the table is stacked. */
const sentences = (texts: string[]): View[] => texts.map((text) => <small class="wordy">{text}</small>);

const PRICE_AND_MEMORY: Column<Offer>[] = [
  {
    head: 'Price',
    numeric: true,
    cell: (offer) => {
      const { price, cardCount } = offer;
      return (
        <>
          {formatTotalPrice(offer)}
          {price && lines([cardCount > 1 && `${formatPriceAmount(price)} each`, priceLabel(price)])}
        </>
      );
    },
  },
  { head: 'Per GiB', numeric: true, cell: formatPricePerGib },
  {
    head: 'Usable on one card',
    cell: (offer) => (
      <>
        <span class="nowrap">{formatUsable(offer)}</span> <BasisBadge basis={offer.basis} />
        {lines([offer.dies > 1 && `on each of its ${offer.dies} dies`])}
        <small class="evidence">{describeEvidence(offer)}</small>
      </>
    ),
  },
];

const COVERAGE: Column<Offer>[] = [
  { head: 'Past jobs held', numeric: true, cell: ({ coverage }) => coverage && formatPercent(coverage.jobShare) },
  { head: 'Card-hours held', numeric: true, cell: ({ coverage }) => coverage && formatPercent(coverage.cardHourShare) },
  {
    head: 'The rest, held back by',
    cell: ({ coverage }) => coverage && (coverage.jobShare === 1 ? 'nothing' : sentences(heldBackBy(coverage))),
  },
];

function jobColumn({ name }: { name: string }, index: number): Column<Offer> {
  return {
    head: name,
    cell: (offer) => {
      const job = offer.jobs[index];
      return (
        job && (
          <>
            <VerdictBadge verdict={job.verdict} />
            <small>{detailsOfJob(job, offer).join('; ')}</small>
          </>
        )
      );
    },
  };
}

function OptionName({ offer, isRecommended }: { offer: Offer; isRecommended: boolean }): View {
  const { option, obstacles, cautions, fp64, quoteNote, price } = offer;
  return (
    <>
      <a href={evidencePath(offer)}>{option}</a> {isRecommended && <Badge tone="good">recommended</Badge>}{' '}
      {cautions.some(({ code }) => code === 'fp64') && (
        <Badge tone="bad">{fp64 === 'none' ? 'no' : 'little'} FP64</Badge>
      )}{' '}
      {cautions.some(({ code }) => code === 'module') && <Badge tone="warn">sold in servers</Badge>}
      {obstacles.map(({ message }) => (
        <small class="obstacle">{message}</small>
      ))}
      {lines([price?.basis === 'quote' && quoteNote])}
    </>
  );
}

/** One column for each workload, with its verdict and headroom. */
export function OptionsTable({ groups, purchase }: { groups: OfferGroup[]; purchase: Purchase }): View {
  const { recommendation, workloads, usage } = purchase;
  const columns: Column<Offer>[] = [
    { head: 'Rank', cell: ({ rank }) => rank },
    {
      head: 'Option',
      cell: (offer) => <OptionName offer={offer} isRecommended={offer.option === recommendation.option} />,
    },
    ...PRICE_AND_MEMORY,
    ...workloads.map(jobColumn),
    ...(usage ? COVERAGE : []),
  ];
  const titleOf = new Map(
    groups.flatMap(({ title, offers, hiddenCount }) =>
      offers.map((offer) => [
        offer,
        hiddenCount > 0 ? `${title}: ${offers.length} of ${offers.length + hiddenCount}` : title,
      ]),
    ),
  );
  return (
    <Table
      caption="Options"
      columns={columns}
      rows={[...titleOf.keys()]}
      groupOf={(offer) => titleOf.get(offer) ?? ''}
      empty="No card is sure to hold all of these workloads."
    />
  );
}

const FIGURES: Column<Offer>[] = [
  { head: 'Option', cell: ({ option }) => option },
  ...VENDOR_FIGURE_COLUMNS.map(({ head, text, detail }) => ({
    head,
    numeric: true,
    cell: (offer: Offer) => (
      <>
        {text(offer)}
        {lines([detail?.(offer) ?? null])}
      </>
    ),
  })),
  { head: 'Link', cell: formatLinkOf },
  { head: 'Cautions', cell: ({ cautions }) => sentences(cautions.map(({ message }) => message)) },
];

export function VendorsFigures({ offers }: { offers: Offer[] }): View {
  return <Table caption="Figures beside memory" columns={FIGURES} rows={offers} />;
}

export function SpeedsPanel({ offers }: { offers: Offer[] }): View {
  const table = speedTableOf(offers);
  if (!table) return <>{null}</>;
  const columns: Column<SpeedRow>[] = [
    { head: 'Figure', cell: ({ label }) => label },
    ...table.cardNames.map((name, index) => ({
      head: name,
      numeric: true,
      cell: ({ cells }: SpeedRow) => cells[index],
    })),
  ];
  return (
    <Panel title="Speed of one card" hint={SPEEDS_HINT}>
      <Table caption="Speed of one card" pinned columns={columns} rows={table.rows} />
    </Panel>
  );
}
