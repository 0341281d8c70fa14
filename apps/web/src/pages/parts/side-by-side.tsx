import { breakdownTotalBytes, countOf, METRICS, type MetricName, withBound } from '@tare/analysis';
import {
  describeSideDifference,
  describeSideFigure,
  type Filter,
  listDevices,
  MOST_PICKS,
  type SideBySide,
  type SideColumn,
  sideMetrics,
} from '@tare/answers';
import { formatBytes, formatNumber, MiB } from '@tare/schema';
import { readCatalog } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  Age,
  Badge,
  type BarRow,
  BasisBadge,
  Chart,
  type Column,
  Field,
  Kept,
  Notice,
  Panel,
  paths,
  Select,
  type SiteEnv,
  Table,
  useUrlWith,
  type View,
} from '../../frame/mod.ts';
import { Figure } from './cohorts.tsx';
import { shortId } from './device-ids.ts';
import { EFFECT_TONES } from './effects.tsx';
import { breakdownSegments } from './memory.tsx';

/** A larger fleet's cards are typed in, or narrowed by the filters first. */
const CARDS_OFFERED = 300;

function detailOf({ device, setup }: SideColumn, all: SideColumn[]): string {
  const ids = all.flatMap((column) => column.device?.id ?? []);
  return [device && `${device.host ?? 'unnamed'} ${shortId(device.id, ids)}`, setup].filter(Boolean).join(' · ');
}

function barOf(column: SideColumn, all: SideColumn[]): BarRow[] {
  const { model: label, breakdown, advertisedBytes, figures } = column;
  const usable = figures.usableBytes;
  const detail = detailOf(column, all);
  if (!usable) return [];
  if (breakdown) {
    const mebibytes = withBound(formatNumber(breakdown.usableBytes / MiB), usable.isLowerBound);
    const note = `${mebibytes} of ${formatBytes(breakdownTotalBytes(breakdown))}`;
    return [{ label, detail, note, segments: breakdownSegments(breakdown) }];
  }
  const estimated = usable.basis === 'estimated';
  const note = describeSideFigure('usableBytes', usable);
  const text = advertisedBytes ? `${note} of ${formatBytes(advertisedBytes)}` : note;
  const name = estimated ? 'Usable, estimated' : 'Usable';
  const segment = { name, from: 0, to: usable.median ?? usable.min, color: 'blue' as const, estimated, text };
  return [{ label, detail, note, segments: [segment] }];
}

function Head({ column, all }: { column: SideColumn; all: SideColumn[] }): View {
  const { pick, model, device, devices, latestAt, source, basis, isBaseline } = column;
  const others = all.map((one) => one.pick).filter((other) => other !== pick);
  return (
    <>
      {device ? <a href={paths.device(device.key)}>{model}</a> : model}
      <small>{detailOf(column, all)}</small>
      <small>
        {latestAt && (
          <>
            {countOf(devices, 'card')} · <Age at={latestAt} /> ·{' '}
          </>
        )}
        <BasisBadge basis={source === 'reference' ? source : basis} />
      </small>
      <small class="choices">
        {isBaseline ? (
          <Badge tone="info">baseline</Badge>
        ) : (
          <a href={useUrlWith({ baseline: pick })}>Use as baseline</a>
        )}{' '}
        · <a href={useUrlWith({ pick: others, ...(isBaseline && { baseline: null }) })}>Remove</a>
      </small>
    </>
  );
}

function Cell({ column, metric }: { column: SideColumn; metric: MetricName }): View {
  const figure = column.figures[metric];
  if (!figure) return <span class="muted">–</span>;
  const { median, difference, isLowerBound, basis, count } = figure;
  const text = describeSideDifference(metric, figure);
  return (
    <>
      {text && (
        <div>{difference ? <Badge tone={EFFECT_TONES[difference.verdict]}>{text}</Badge> : <small>{text}</small>}</div>
      )}
      {median !== null && count > 0 ? (
        <Figure
          summary={{ ...figure, median }}
          format={METRICS[metric].format}
          devices={column.devices}
          isLowerBound={isLowerBound}
        />
      ) : (
        <>
          {describeSideFigure(metric, figure)}
          <small>{basis}</small>
        </>
      )}
    </>
  );
}

function AddPicks({ query, cards }: { query: Filter; cards: number }): View {
  const { store } = useRequestContext<SiteEnv>().var;
  const devices =
    cards > CARDS_OFFERED
      ? []
      : listDevices(store, { ...query, sort: undefined, cursor: 0, limit: CARDS_OFFERED }).items;
  const ids = devices.map(({ id }) => id);
  const models = readCatalog(store).cards.map(({ id, name }) => [id, name] as const);
  return (
    <form method="get" class="inline-fields" autocomplete="off" aria-label="Add to side by side">
      <Kept except={[]} />
      {cards > CARDS_OFFERED ? (
        <Field label="A single card, by its id">
          <input type="text" name="pick" />
        </Field>
      ) : (
        <Select
          label="A single card"
          name="pick"
          blank="None"
          value=""
          options={devices.map(
            ({ key, id, host, model }) => [key, `${host ?? 'unnamed'} · ${model} · ${shortId(id, ids)}`] as const,
          )}
        />
      )}
      <Select label="From the catalogue" name="pick" blank="None" value="" options={models} />
      <button type="submit">Add</button>
    </form>
  );
}

interface SideProps {
  answer: SideBySide;
  query: Filter;
  /** How many cards the filters leave. */
  cards: number;
  csvUrl: string;
}

export function SideBySidePanel({ answer: { columns, leftOut }, query, cards, csvUrl }: SideProps): View {
  const bars = columns.flatMap((column) => barOf(column, columns));
  const figures = columns.map(
    (column): Column<MetricName> => ({
      head: <Head column={column} all={columns} />,
      numeric: true,
      cell: (metric) => <Cell column={column} metric={metric} />,
    }),
  );
  const actions = (
    <>
      <a class="button" href={csvUrl}>
        Picks as CSV
      </a>
      <a class="button" href={useUrlWith({ pick: null, baseline: null })}>
        Clear
      </a>
    </>
  );
  return (
    <Panel
      title="Side by side"
      hint={
        columns.length > 0
          ? 'Differences are against the baseline.'
          : 'Tick cohorts in the table, or add single cards and models here.'
      }
      actions={columns.length + leftOut.length > 0 && actions}
    >
      {leftOut.length > 0 && (
        <Notice tone="warn">
          Some picks are not shown ({leftOut.join(', ')}): they name no one card, the filters leave them out, or there
          are more than {MOST_PICKS}.
        </Notice>
      )}
      {bars.length > 0 && <Chart label="The picked cards' memory" spec={{ kind: 'bars', unit: 'bytes', rows: bars }} />}
      {bars.length > 0 && bars.length < columns.length && (
        <p class="muted small">The chart leaves out picks with no usable figure.</p>
      )}
      {columns.length > 0 && (
        <Table
          caption="Side by side"
          pinned
          rows={sideMetrics(columns)}
          columns={[{ head: 'Figure', cell: (metric) => METRICS[metric].label }, ...figures]}
        />
      )}
      <AddPicks query={query} cards={cards} />
    </Panel>
  );
}
