import type { GroupTotal } from '@tare/analysis';
import type { CompareRow, Comparison } from '@tare/answers';
import { formatNumber } from '@tare/schema';
import { Panel, Table, type View } from '../../frame/mod.ts';
import { formatAmount, LossChart, ShareChart } from './memory.tsx';

const BARS_SHOWN = 12;

function CsvLink({ href, children }: { href: string; children: string }): View {
  return (
    <a class="button" href={href}>
      {children}
    </a>
  );
}

/** The bars of the table's rows, in their order. */
export function ModelCharts({
  groups,
  rows,
  csvUrl,
}: {
  groups: GroupTotal[];
  rows: CompareRow[];
  csvUrl: string;
}): View | null {
  const groupOf = (row: CompareRow): GroupTotal[] =>
    groups.filter(
      ({ name, ecc, display, source }) =>
        name === row.model && ecc === row.ecc && display === row.display && source === row.source,
    );
  const totals = [...new Set(rows.flatMap(groupOf))].slice(0, BARS_SHOWN);
  if (totals.length === 0) return null;
  const more =
    totals.length < groups.length
      ? ` Only ${totals.length} of ${groups.length} bars: the first of the table below.`
      : '';
  return (
    <div class="columns">
      <Panel title="Usable share, by model" hint={`Each model's mean card, in the order of the table.${more}`}>
        <ShareChart totals={totals} />
      </Panel>
      <Panel
        title="Why not more"
        hint={`What the mean card loses between the box and your program.${more}`}
        actions={<CsvLink href={csvUrl}>Losses as CSV</CsvLink>}
      >
        <LossChart totals={totals} />
      </Panel>
    </div>
  );
}

/** It has no shares and no chart, since either would read as a comparison. */
export function Inventory({
  comparison: { by, groups },
  csvUrl,
}: {
  comparison: Comparison;
  csvUrl: string;
}): View | null {
  // A sum over the reference cards would read as the user's own.
  if (groups.every(({ source }) => source === 'reference')) return null;
  const name = by === 'api' ? 'API' : by;
  const hasSources = new Set(groups.map(({ source }) => source)).size > 1;
  return (
    <Panel
      title={`Inventory, by ${name}`}
      hint={`How much memory each ${name} has here. These are sums over unlike cards, and cannot say which is better.`}
      actions={<CsvLink href={csvUrl}>Inventory as CSV</CsvLink>}
    >
      <Table
        caption="Inventory"
        rows={groups}
        columns={[
          { head: 'Group', cell: (group) => `${group.name}${hasSources ? ` (${group.source})` : ''}` },
          { head: 'Cards', numeric: true, cell: ({ devices }) => formatNumber(devices) },
          { head: 'Advertised', numeric: true, cell: ({ advertisedBytes }) => formatAmount(advertisedBytes) },
          { head: 'Usable', numeric: true, cell: ({ breakdown }) => formatAmount(breakdown.usableBytes) },
        ]}
      />
    </Panel>
  );
}
