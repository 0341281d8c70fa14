import { countOf, describeCohort } from '@tare/analysis';
import { boxSizeOf, describeMark, type ModelMark } from '@tare/answers';
import { formatNumber } from '@tare/schema';
import {
  BasisBadge,
  Chart,
  type Color,
  type Mark,
  type MarkShape,
  Notice,
  Panel,
  Table,
  useUrlWith,
  type View,
} from '../../frame/mod.ts';

/** Beyond this many, the table lists only the marks that rest on cards, and a chart shows them all. */
const ROWS_SHOWN = 70;

const VENDOR_COLORS = new Map<string | null, Color>([
  ['nvidia', 'teal'],
  ['amd', 'orange'],
  ['intel', 'blue'],
  ['apple', 'violet'],
]);

const SHAPE_NAMES: Record<MarkShape, string> = {
  dot: 'Usable, as probed: median and range over cards and drivers',
  range: 'Usable, estimated: anywhere in this range',
  ring: "The driver's reported total: a program gets less",
};

function shapeOf({ metric, basis }: ModelMark): MarkShape {
  if (metric === 'totalBytes') return 'ring';
  return basis === 'estimated' ? 'range' : 'dot';
}

const setupOf = (mark: ModelMark): string => describeCohort({ ...mark, driver: null });

/** A slice, or a card that the catalogue lacks, has no advertised size to be a share of. */
function drawn(mark: ModelMark): Mark[] {
  const { advertisedBytes, vendor, model, lowBytes, highBytes, medianBytes, basis } = mark;
  if (!advertisedBytes) return [];
  const { size, share } = describeMark(mark);
  return [
    {
      band: `${boxSizeOf(mark)}`,
      name: vendor ?? 'unknown vendor',
      color: VENDOR_COLORS.get(vendor) ?? 'slate',
      shape: shapeOf(mark),
      low: lowBytes / advertisedBytes,
      high: highBytes / advertisedBytes,
      at: medianBytes === null ? null : medianBytes / advertisedBytes,
      text: [model, setupOf(mark), size, `${share}, ${basis}`].filter(Boolean).join('\n'),
    },
  ];
}

function Track({ mark: { low, high, at, shape, color }, start }: { mark: Mark; start: number }): View {
  const place = (share: number): number => (100 * (Math.min(1, share) - start)) / (1 - start);
  const paint = `--swatch:var(--${color})`;
  const span = `${paint};left:${place(low).toFixed(1)}%;width:${(place(high) - place(low)).toFixed(1)}%`;
  return (
    <span class="mark-track" aria-hidden="true">
      {(shape === 'range' || high > low) && (
        <span class={`shape ${shape === 'range' ? shape : 'spread'}`} style={span} />
      )}
      {at !== null && <span class={`shape ${shape}`} style={`${paint};left:${place(at).toFixed(1)}%`} />}
    </span>
  );
}

function MarkTable({ marks }: { marks: ModelMark[] }): View {
  const lowest = Math.min(0.9, ...marks.flatMap(drawn).map(({ low }) => low));
  const start = Math.floor(lowest * 10) / 10;
  const axis = (
    <span class="mark-axis">
      <span>{formatNumber(start * 100)}%</span> of the box <span>100%</span>
    </span>
  );
  return (
    <Table
      caption="Models by size and vendor"
      rows={marks}
      groupOf={(mark) => (mark.advertisedBytes ? `${boxSizeOf(mark)} GB on the box` : 'No advertised size')}
      empty="No model matches these filters."
      columns={[
        {
          head: 'Model',
          cell: (mark) => (
            <span class="wordy">
              <strong>{mark.model}</strong>
              <small>{[mark.vendor, setupOf(mark)].filter(Boolean).join(' · ')}</small>
            </span>
          ),
        },
        { head: 'Share', numeric: true, cell: (mark) => describeMark(mark).share },
        { head: axis, cell: (mark) => drawn(mark).map((one) => <Track mark={one} start={start} />) },
        {
          head: 'Usable',
          numeric: true,
          cell: (mark) => (
            <>
              {describeMark(mark).size}
              <small>{describeMark(mark).range}</small>
            </>
          ),
        },
        {
          head: 'Basis',
          numeric: true,
          cell: ({ source, basis, devices }) => (
            <>
              <BasisBadge basis={source === 'reference' ? source : basis} />
              {devices > 0 && <small>{countOf(devices, 'card')}</small>}
            </>
          ),
        },
      ]}
    />
  );
}

function SizeLinks({ marks }: { marks: ModelMark[] }): View {
  const sizes = [...new Set(marks.flatMap((mark) => boxSizeOf(mark) ?? []))];
  return (
    <>
      {sizes.map((size, index) => (
        <>
          {index > 0 && ', '}
          <a href={useUrlWith({ size })}>{size}</a>
        </>
      ))}{' '}
      GB.
    </>
  );
}

export function VendorsPanel({ marks, hasCatalog }: { marks: ModelMark[]; hasCatalog: boolean }): View {
  const isLong = marks.length > ROWS_SHOWN && new Set(marks.map(boxSizeOf)).size > 1;
  const listed = isLong ? marks.filter(({ source }) => source !== null).slice(0, ROWS_SHOWN) : marks;
  const shapes = new Set(marks.map(shapeOf));
  const estimates =
    " A wide range means that little is known, not that the card gives less. Chips that share the memory of their system, as Apple's do, have the widest.";
  return (
    <Panel
      title="Vendors, model by model"
      hint={`Compare cards of one size: a small card loses a larger share, and ECC can take a sixteenth.${shapes.has('range') ? estimates : ''}`}
      actions={
        <a class="button" href={useUrlWith({ catalog: hasCatalog ? 'off' : 'on' })}>
          {hasCatalog ? 'Leave out the catalogue' : 'Add the catalogue'}
        </a>
      }
    >
      <ul class="legend">
        {Object.entries(SHAPE_NAMES)
          .filter(([shape]) => shapes.has(shape as MarkShape))
          .map(([shape, name]) => (
            <li>
              <span class={`shape ${shape}`} />
              {name}
            </li>
          ))}
      </ul>
      {isLong && (
        <>
          <Chart
            label="Each model's memory as a share of its advertised size, by size and vendor"
            spec={{ kind: 'marks', xLabel: 'GB on the box', yLabel: 'Share of the box', marks: marks.flatMap(drawn) }}
          />
          <Notice>
            The table lists {listed.length} of {formatNumber(marks.length)} marks. Choose a size to see each of its
            models by name: <SizeLinks marks={marks} />
          </Notice>
        </>
      )}
      {(listed.length > 0 || !isLong) && <MarkTable marks={listed} />}
    </Panel>
  );
}
