import { formatNumber } from '@tare/schema';
import type { Child } from 'hono/jsx';
import { useRequestContext } from 'hono/jsx-renderer';
import { useUrlWith } from './links.ts';
import type { View } from './parts.tsx';

export interface Column<Row> {
  head: Child;
  cell: (row: Row) => Child;
  numeric?: boolean;
  /** Makes the head a link to `?sort=KEY`, and from there to `?sort=-KEY`, which means descending. */
  sort?: string;
}

interface TableProps<Row> {
  /** For screen readers. No two tables of a page share one. */
  caption: string;
  columns: Column<Row>[];
  rows: Row[];
  empty?: Child;
  /** Its cells explain themselves, so they go without their heads where the table is stacked. */
  blocks?: boolean;
  /** A matrix: where it is too wide it is not stacked, and its first column stays in view while the others scroll. */
  pinned?: boolean;
  /** Puts a heading above each run of rows for which this is the same. */
  groupOf?: (row: Row) => string;
}

function orderOf(key: string, current: string | undefined): 'ascending' | 'descending' | undefined {
  if (current === key) return 'ascending';
  return current === `-${key}` ? 'descending' : undefined;
}

function Head<Row>({ column: { head, numeric, sort } }: { column: Column<Row> }): View {
  const current = useRequestContext().req.query('sort');
  const className = numeric ? 'numeric' : undefined;
  if (!sort) {
    return (
      <th scope="col" class={className}>
        {head}
      </th>
    );
  }
  const order = orderOf(sort, current);
  // A click turns the order round. The first one puts the largest figures first.
  const descends = order ? order === 'ascending' : numeric;
  return (
    <th scope="col" class={className} aria-sort={order} data-sorts>
      <a href={useUrlWith({ sort: descends ? `-${sort}` : sort, cursor: null })}>{head}</a>
    </th>
  );
}

/** A stacked table shows `data-head` above each cell, in place of the row of heads. */
function Cells<Row>({ row, columns, blocks }: { row: Row } & Pick<TableProps<Row>, 'columns' | 'blocks'>): View {
  return (
    <tr>
      {columns.map(({ head, cell, numeric }, index) => {
        const needsHead = index > 0 && !blocks && typeof head === 'string' && head !== '';
        return (
          <td class={numeric ? 'numeric' : undefined} data-head={needsHead ? head : undefined}>
            {cell(row)}
          </td>
        );
      })}
    </tr>
  );
}

/** Parameters that lay a list out, and leave nothing out of it. */
const LAYOUT_PARAMETERS = ['sort', 'cursor', 'limit'];

/** What an empty list says: that nothing matches, where the page's address filters it, and else `whenUnfiltered`. */
export function NoMatch({ noun, whenUnfiltered }: { noun: string; whenUnfiltered: string }): View {
  const { req } = useRequestContext();
  const isFiltered = Object.entries(req.query()).some(
    ([name, value]) => value !== '' && !LAYOUT_PARAMETERS.includes(name) && !name.startsWith('utm_'),
  );
  if (!isFiltered) return <>{whenUnfiltered}</>;
  return (
    <>
      No {noun} matches these filters. <a href={req.path}>Show all</a>.
    </>
  );
}

export function Table<Row>({
  caption,
  columns,
  rows,
  groupOf,
  blocks,
  pinned,
  empty = 'Nothing to show.',
}: TableProps<Row>): View {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <section class="table-scroll" aria-label={caption} tabindex={0}>
      <table class={pinned ? 'pinned' : undefined}>
        <caption class="visually-hidden">{caption}</caption>
        <thead>
          <tr>
            {columns.map((column) => (
              <Head column={column} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <>
              {groupOf && (index === 0 || groupOf(row) !== groupOf(rows[index - 1] as Row)) && (
                <tr class="group">
                  <th scope="colgroup" colspan={columns.length}>
                    {groupOf(row)}
                  </th>
                </tr>
              )}
              <Cells row={row} columns={columns} blocks={blocks} />
            </>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** Links to the first and the next page, through `?cursor=`. */
export function Pager({ page }: { page: { items: unknown[]; total?: number; next: string | null } }): View {
  const isFirst = !useRequestContext().req.query('cursor');
  return (
    <p class="pager" hidden={isFirst && page.next === null}>
      <span class="muted">
        {page.total !== undefined && `${formatNumber(page.items.length)} of ${formatNumber(page.total)}`}
      </span>
      {!isFirst && (
        <a class="button" href={useUrlWith({ cursor: null })}>
          First page
        </a>
      )}
      {page.next !== null && (
        <a class="button" href={useUrlWith({ cursor: page.next })}>
          Next page
        </a>
      )}
    </p>
  );
}
