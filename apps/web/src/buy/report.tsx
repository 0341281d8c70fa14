// The case, as it is read and printed.
import {
  describeAllTaken,
  describeCovers,
  describeDemand,
  describeLeftOut,
  describeOrder,
  formatPercent,
  hasUnsuited,
  offersInView,
  ownedRows,
  type PastUsage,
  type Purchase,
  VENDORS_FIGURES,
} from '@tare/answers';
import { type Column, Panel, Prose, Table, useUrlWith, type View } from '../frame/mod.ts';
import { OptionsTable, SpeedsPanel, VendorsFigures } from './offers.tsx';
import { Workloads } from './workloads.tsx';

function Points({ title, points }: { title: string; points: string[] }): View {
  if (points.length === 0) return <>{null}</>;
  return (
    <div>
      <h3>{title}</h3>
      <ul>
        {points.map((point) => (
          <li>
            <Prose text={point} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Recommended({ purchase }: { purchase: Purchase }): View {
  const { headline, reasons, alternatives, uncertainties } = purchase.recommendation;
  return (
    <section class="panel recommendation" aria-label="Recommendation">
      <h2>{headline}</h2>
      <div class="columns">
        <div class="stack">
          <Points title="What for" points={describeDemand(purchase)} />
          <Points title="Why" points={reasons} />
          <Points title="Other choices" points={alternatives} />
        </div>
        <Points title="Still uncertain" points={uncertainties} />
      </div>
    </section>
  );
}

const OWNED: Column<PastUsage['owned'][number]>[] = [
  { head: 'Model', cell: ({ model }) => model },
  { head: 'Cards', numeric: true, cell: ({ cards }) => cards },
  { head: 'Taken, of their hours', numeric: true, cell: ({ takenShare }) => formatPercent(takenShare) },
  { head: 'All taken at once', cell: describeAllTaken },
];

function PastJobs({ usage }: { usage: PastUsage }): View {
  return (
    <Panel title="The lab's own cards" hint="A card is taken while a job holds it, whether or not that works.">
      <Table caption="The lab's own cards" columns={OWNED} rows={ownedRows(usage)} />
    </Panel>
  );
}

function Sources({ sources }: Pick<Purchase, 'sources'>): View {
  return (
    <Panel
      title="Sources"
      hint="Of the catalogue's figures. The usable memory of each option has its evidence beside it."
    >
      <ol class="sources">
        {sources.map((source) => (
          <li>
            {source.url ? <a href={source.url}>{source.title}</a> : source.title}
            {source.url && <span class="print-only"> &lt;{source.url}&gt;</span>}:{' '}
            <span class="muted">{describeCovers(source)}.</span>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

export function PurchaseReport({ purchase, showsAll }: { purchase: Purchase; showsAll: boolean }): View {
  const { workloads, usage, sources } = purchase;
  const groups = offersInView(purchase, showsAll);
  const offers = groups.flatMap((group) => group.offers);
  const hiddenCount = groups.reduce((sum, group) => sum + group.hiddenCount, 0);
  const leftOut = describeLeftOut(purchase);
  return (
    <div class="stack purchase">
      <Recommended purchase={purchase} />
      <Panel
        title={`Options, ${describeOrder(purchase)}`}
        hint="An estimated card counts only if the bottom of its range is enough for the top of each job's."
        actions={hiddenCount > 0 && <a href={useUrlWith({ more: true })}>Show all {offers.length + hiddenCount}</a>}
      >
        <OptionsTable groups={groups} purchase={purchase} />
        {leftOut && (
          <p class="muted small">
            {leftOut}{' '}
            {hasUnsuited(purchase) && (
              <a class="no-print" href={useUrlWith({ all: true })}>
                Take in those that do not suit the work
              </a>
            )}
          </p>
        )}
      </Panel>
      {offers.length > 0 && (
        <Panel title="Beside memory" hint={VENDORS_FIGURES}>
          <VendorsFigures offers={offers} />
        </Panel>
      )}
      <SpeedsPanel offers={offers} />
      {workloads.length > 0 && <Workloads workloads={workloads} />}
      {usage && <PastJobs usage={usage} />}
      {sources.length > 0 && <Sources sources={sources} />}
    </div>
  );
}
