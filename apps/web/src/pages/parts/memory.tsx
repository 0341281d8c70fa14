import {
  BREAKDOWN_LABELS,
  BREAKDOWN_STEPS,
  type Breakdown,
  breakdownTotalBytes,
  type Cohort,
  countOf,
  describeEcc,
  formatStep,
  type GroupTotal,
  type Waterfall,
  type WaterfallKey,
  withBound,
} from '@tare/analysis';
import { formatBytes, formatNumber, formatShare, GiB, TiB } from '@tare/schema';
import { type BarRow, type BarSegment, BasisBadge, Chart, type Color, Table, type View } from '../../frame/mod.ts';

const STEP_COLORS: Record<keyof Breakdown, Color> = {
  usableBytes: 'blue',
  contextBytes: 'teal',
  reservedBytes: 'amber',
  otherProcessBytes: 'pink',
  otherBytes: 'orange',
  eccBytes: 'violet',
  hiddenBytes: 'grey',
};

const WATERFALL_COLORS: Partial<Record<WaterfallKey, Color>> = {
  advertised: 'slate',
  total: 'slate',
  usable: 'blue',
  context: 'teal',
  reserved: 'amber',
  'other-processes': 'pink',
  ecc: 'violet',
  hidden: 'grey',
  'not-probed': 'grey',
  corrupt: 'red',
};

/** For sums over many cards. */
export function formatAmount(bytes: number): string {
  return bytes >= 10 * TiB ? `${formatNumber(bytes / TiB, 1)} TiB` : `${formatNumber(bytes / GiB, 1)} GiB`;
}

export function SourceBadge({ cohort: { source, basis } }: { cohort: Pick<Cohort, 'source' | 'basis'> }): View {
  return <BasisBadge basis={source === 'reference' ? source : basis} />;
}

/** The steps end to end, each divided by `divisor`. */
export function breakdownSegments(
  breakdown: Breakdown,
  divisor = 1,
  steps = BREAKDOWN_STEPS,
  describe = (bytes: number): string => formatBytes(bytes / divisor),
): BarSegment[] {
  let from = 0;
  return steps
    .filter((step) => breakdown[step] > 0)
    .map((step) => {
      const name = BREAKDOWN_LABELS[step];
      const start = from;
      from += breakdown[step] / divisor;
      return { name, from: start, to: from, color: STEP_COLORS[step], text: `${name}: ${describe(breakdown[step])}` };
    });
}

function labelOf(
  { name, ecc, display, source, devices }: GroupTotal,
  all: GroupTotal[],
): Pick<BarRow, 'label' | 'detail'> {
  const needsEcc = all.some((other) => other.name === name && other.ecc !== ecc);
  const detail = [
    countOf(devices, 'card'),
    needsEcc && describeEcc(ecc),
    display && 'with display',
    source !== 'measured' && source,
  ];
  return { label: name, detail: detail.filter(Boolean).join(' · ') };
}

interface TotalsProps {
  totals: GroupTotal[];
  hrefOf?: (total: GroupTotal) => string;
}

/** A group's mean card, from advertised down to usable. */
export function SizeChart({ totals, hrefOf }: TotalsProps): View {
  const rows = totals.map((total) => {
    const { breakdown, devices, advertisedBytes } = total;
    const usable = withBound(formatNumber(breakdown.usableBytes / devices / GiB, 1), total.display === true);
    const share = formatShare(breakdown.usableBytes / advertisedBytes);
    return {
      ...labelOf(total, totals),
      href: hrefOf?.(total),
      note: `${usable} of ${formatAmount(advertisedBytes / devices)} · ${share}`,
      segments: breakdownSegments(breakdown, devices),
    };
  });
  return (
    <Chart
      label="Usable memory of each card against its advertised size"
      spec={{ kind: 'bars', unit: 'bytes', rows }}
    />
  );
}

export function ShareChart({ totals, hrefOf }: TotalsProps): View {
  const rows = totals.map((total) => {
    const { breakdown, advertisedBytes } = total;
    const share = (bytes: number): string => formatShare(bytes / advertisedBytes);
    return {
      ...labelOf(total, totals),
      href: hrefOf?.(total),
      note: withBound(share(breakdown.usableBytes), total.display === true),
      segments: breakdownSegments(breakdown, advertisedBytes, BREAKDOWN_STEPS, share),
    };
  });
  return <Chart label="Usable memory as a share of the advertised size" spec={{ kind: 'bars', unit: 'share', rows }} />;
}

export function LossChart({ totals, hrefOf }: TotalsProps): View {
  const rows = totals.map((total) => {
    const { breakdown, devices } = total;
    const note = formatBytes((breakdownTotalBytes(breakdown) - breakdown.usableBytes) / devices);
    return {
      ...labelOf(total, totals),
      href: hrefOf?.(total),
      note,
      segments: breakdownSegments(breakdown, devices, BREAKDOWN_STEPS.slice(1)),
    };
  });
  return <Chart label="Memory that each card loses, by cause" spec={{ kind: 'bars', unit: 'bytes', rows }} />;
}

/** The losses are a few parts in a hundred, so the axis starts near them. */
export function WaterfallChart({ waterfall: { steps, isLowerBound } }: { waterfall: Waterfall }): View {
  if (steps.length === 0) return <p class="empty">This report holds no memory figures.</p>;
  let level = 0;
  const rows = steps.map((step): BarRow => {
    const { key, kind, label, bytes, basis, meaning } = step;
    const [from, to] = kind === 'level' ? [0, bytes] : [level - bytes, level];
    level = kind === 'level' ? bytes : from;
    const segment = {
      name: label,
      from,
      to,
      color: WATERFALL_COLORS[key] ?? 'orange',
      text: meaning,
      estimated: basis === 'estimated',
    };
    return {
      label,
      detail: key === 'advertised' ? undefined : basis,
      note: formatStep(step, isLowerBound),
      segments: [segment],
    };
  });
  const edges = rows.flatMap(({ segments }) => segments.flatMap(({ from, to }) => (from === 0 ? [to] : [from, to])));
  const low = Math.min(...edges);
  const high = Math.max(...edges);
  const start = Math.floor((low - (high - low) / 2) / GiB) * GiB;
  const min = low < high && start > high / 2 ? start : 0;
  return (
    <>
      <Chart
        label="The waterfall from advertised to usable memory"
        spec={{ kind: 'bars', unit: 'bytes', rows, min }}
        legend={false}
      />
      {min > 0 && <p class="muted small">The axis starts at {formatBytes(min)}.</p>}
    </>
  );
}

export function WaterfallTable({ waterfall: { steps, isLowerBound } }: { waterfall: Waterfall }): View {
  return (
    <Table
      caption="The steps of the waterfall"
      rows={steps}
      columns={[
        {
          head: 'Step',
          cell: ({ label, meaning }) => (
            <span class="wordy">
              {label}
              <small>{meaning}</small>
            </span>
          ),
        },
        {
          head: 'Size',
          numeric: true,
          cell: (step) => (
            <>
              {formatStep(step, isLowerBound)}
              <small>{formatNumber(Math.abs(step.bytes))} bytes</small>
            </>
          ),
        },
        { head: 'Basis', cell: ({ basis }) => <BasisBadge basis={basis} /> },
      ]}
    />
  );
}
