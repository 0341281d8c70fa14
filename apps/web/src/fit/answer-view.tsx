import { describeWorkload } from '@tare/analysis';
import {
  AVAILABILITY_LABELS,
  canStart,
  describeCheapest,
  describeFree,
  describePicks,
  describeSmallest,
  exampleCardOf,
  FIT_ORIGINS,
  type FitAnswer,
  type FleetCard,
  formatFreeCards,
  formatNeed,
  type HostGroup,
  type JudgedCard,
  nameWithCount,
  PICK_LABELS,
  singleCardsToList,
  termRows,
} from '@tare/answers';
import { formatBytes, formatNumber } from '@tare/schema';
import { Badge, type Column, Notice, Panel, Prose, paths, Stat, Table, useUrlWith, type View } from '../frame/mod.ts';
import { CardTable } from './card-tables.tsx';

const MACHINE_ROWS = 8;

const HOST_COLUMN: Column<FleetCard | HostGroup> = {
  head: 'Host',
  cell: ({ host }) =>
    host ? (
      <a class="name" href={paths.host(host)}>
        {host}
      </a>
    ) : (
      'unnamed'
    ),
};
const NOW_COLUMN: Column<FleetCard | HostGroup> = {
  head: 'Now',
  cell: ({ availability }) => (
    <Badge tone={canStart(availability) ? 'good' : 'plain'}>{AVAILABILITY_LABELS[availability]}</Badge>
  ),
};
const MACHINE_COLUMNS: Column<FleetCard>[] = [
  HOST_COLUMN,
  {
    head: 'Card',
    cell: ({ name, deviceId, deviceKey }) => (
      <>
        <a href={paths.device(deviceKey ?? '')}>{name}</a>
        <small>
          <span class="name">{deviceId}</span>
        </small>
      </>
    ),
  },
  {
    ...NOW_COLUMN,
    cell: (machine) => (
      <>
        {NOW_COLUMN.cell(machine)}
        <small>{describeFree(machine)}</small>
      </>
    ),
  },
];
const HOST_COLUMNS: Column<HostGroup>[] = [
  HOST_COLUMN,
  { head: 'Takes', cell: nameWithCount },
  { head: 'Free', cell: formatFreeCards },
  NOW_COLUMN,
];

function Places<Row>(props: {
  title: string;
  hint: string;
  caption: string;
  columns: Column<Row>[];
  rows: Row[];
  showAll: boolean;
}): View {
  const { title, hint, caption, columns, rows, showAll } = props;
  const listed = showAll ? rows : rows.slice(0, MACHINE_ROWS);
  return (
    <Panel
      title={title}
      hint={hint}
      actions={
        listed.length < rows.length && (
          <a href={`${useUrlWith({ all: 'true', stored: null })}#answer`}>Show all {formatNumber(rows.length)}</a>
        )
      }
    >
      <div class="long-table">
        <Table caption={caption} columns={columns} rows={listed} />
      </div>
    </Panel>
  );
}

function Terms({ card }: { card: JudgedCard }): View {
  const rows = [...termRows(card), [<b>in all</b>, <b>{formatNeed(card)}</b>]];
  return (
    <Panel
      title="What it needs"
      hint={`On ${card.cardCount > 1 ? 'the fullest of ' : ''}${nameWithCount(card)}, beside one bare context. ${card.needEstimated ? 'The verdicts take both ends of the range.' : ''}`}
    >
      <div class="terms">
        <Table
          caption="Terms"
          columns={[
            { head: 'Term', cell: ([term]) => term },
            { head: 'Memory', numeric: true, cell: ([, size]) => size },
          ]}
          rows={rows}
        />
      </div>
    </Panel>
  );
}

function Headlines({ answer }: { answer: FitAnswer }): View {
  const { arrayBytes, cards, cheapest, smallest, fewestCards, machines, hosts } = answer;
  const byHosts =
    hosts.length > 0 &&
    !cards.some(({ origin, cardsNeeded, cardCount }) => origin === 'fleet' && cardsNeeded === 1 && cardCount === 1);
  const places = byHosts ? hosts : machines;
  const ready = places.filter(({ availability }) => canStart(availability)).length;
  const hasFleet = cards.some(({ origin }) => origin === 'fleet');
  return (
    <div class="stats">
      {fewestCards ? (
        <Stat
          label={PICK_LABELS.fewestCards}
          value={nameWithCount(fewestCards)}
          detail="the tables give the count for each card"
        />
      ) : (
        <Stat
          label={PICK_LABELS.smallest}
          value={smallest ? nameWithCount(smallest) : 'none'}
          detail={smallest ? describeSmallest(smallest) : 'more cards would not help'}
        />
      )}
      {cheapest && (
        <Stat label={PICK_LABELS.cheapest} value={nameWithCount(cheapest)} detail={describeCheapest(cheapest)} />
      )}
      <Stat
        label={`Your ${byHosts ? 'hosts' : 'cards'} that can run it now`}
        value={formatNumber(ready)}
        tone={ready > 0 ? 'good' : undefined}
        detail={hasFleet ? `${formatNumber(places.length)} large enough in all` : 'no card of your fleet is listed'}
      />
      {arrayBytes > 0 && (
        <Stat
          label="Arrays of one process"
          value={formatBytes(arrayBytes)}
          detail={`${formatNumber(arrayBytes)} bytes`}
        />
      )}
    </div>
  );
}

export function AnswerView({ answer, showAll }: { answer: FitAnswer; showAll: boolean }): View {
  const { workload, warnings, cards, hosts } = answer;
  const example = exampleCardOf(answer);
  const aboutPicks = describePicks(answer);
  const machines = singleCardsToList(answer);
  return (
    <>
      <div>
        <h2>{workload.name ?? 'The answer'}</h2>
        <p class="muted">{describeWorkload(workload)}</p>
      </div>
      <Headlines answer={answer} />
      {aboutPicks && <Notice>{aboutPicks}</Notice>}
      {warnings.map(({ code, message }) => (
        <Notice tone={code === 'model-estimate' || code === 'several-cards' ? 'info' : 'warn'}>
          <Prose text={message} />
        </Notice>
      ))}
      {example && example.terms.length > 1 && <Terms card={example} />}
      {machines.length > 0 && (
        <Places
          title="Where to run it"
          hint="Your cards that are large enough, by their agents' latest heartbeats."
          caption="Machines"
          columns={MACHINE_COLUMNS}
          rows={machines}
          showAll={showAll}
        />
      )}
      {hosts.length > 0 && (
        <Places
          title="Where to run it on several cards"
          hint="Your hosts that have enough like cards, by their agents' latest heartbeats."
          caption="Hosts"
          columns={HOST_COLUMNS}
          rows={hosts}
          showAll={showAll}
        />
      )}
      {FIT_ORIGINS.map((origin) => {
        const own = cards.filter((card) => card.origin === origin);
        return own.length > 0 && <CardTable origin={origin} cards={own} showAll={showAll} />;
      })}
    </>
  );
}
