import { countOf, describeCohort, describeDifferences, describeEffect } from '@tare/analysis';
import {
  cardsByHost,
  type DriftEvent,
  type DriftVerdict,
  describeBaseline,
  describeEventNotes,
  describeFailures,
  describeMoreHosts,
  describeMoved,
  UNNAMED_HOST,
} from '@tare/answers';
import { formatNumber } from '@tare/schema';
import { useRequestContext } from 'hono/jsx-renderer';
import { Age, Badge, paths, pathWith, Table, type Tone, useUrlWith, type View } from '../../frame/mod.ts';
import { SourceBadge } from './memory.tsx';
import { withSource } from './sources.tsx';

const HOSTS_SHOWN = 3;
/** An event with more has a page of its own for them. */
const CARDS_SHOWN = 32;

const VERDICT_TONES: Record<DriftVerdict, Tone> = {
  regression: 'bad',
  recovered: 'info',
  improvement: 'good',
  neutral: 'plain',
};

function Note({ text }: { text: string | null }): View {
  return <>{text && <small>{text.charAt(0).toUpperCase() + text.slice(1)}</small>}</>;
}

function Subject({ event }: { event: DriftEvent }): View {
  const {
    kind,
    model,
    api,
    effects,
    source,
    examples: [device],
  } = event;
  const href =
    kind === 'peer' && device
      ? paths.device(device.key)
      : withSource('/history', [source], { model, api, metric: effects[0]?.metric });
  return (
    <>
      <a class="wordy" href={href}>
        {model}
      </a>
      <small>{describeCohort(event)}</small>
    </>
  );
}

function HostName({ host, source }: { host: string | null; source: string }): View {
  if (host === null || source === 'reference') return <>{host ?? UNNAMED_HOST}</>;
  return <a href={paths.host(host)}>{host}</a>;
}

/** Every card of an event, host by host. */
export function EventCards({ event: { cards, source } }: { event: DriftEvent }): View {
  const hosts = cardsByHost(cards);
  return (
    <ul class="card-list">
      {hosts.map(([host, own]) => (
        <li>
          <strong>
            <HostName host={host} source={source} />
          </strong>
          {own.map(({ key, id }) => (
            <a href={paths.device(key)}>{id}</a>
          ))}
        </li>
      ))}
    </ul>
  );
}

/** The same filters, so that the event holds the same cards there. */
function useEventUrl({ id, source }: DriftEvent): string {
  const isOnDrift = useRequestContext().req.path === '/drift';
  return isOnDrift ? useUrlWith({ event: id, cursor: null }) : withSource('/drift', [source], { event: id });
}

function ChangedCards({ event }: { event: DriftEvent }): View {
  const { cards, source } = event;
  const hosts = [...new Set(cards.map(({ host }) => host))];
  const all = `All ${formatNumber(cards.length)} cards`;
  return (
    <>
      <small>
        {countOf(cards.length, 'card')} on{' '}
        {hosts.slice(0, HOSTS_SHOWN).map((host, index) => (
          <>
            {index > 0 && ', '}
            <HostName host={host} source={source} />
          </>
        ))}
        {describeMoreHosts(hosts.length, HOSTS_SHOWN)}
      </small>
      {cards.length > CARDS_SHOWN ? (
        <a class="small" href={useEventUrl(event)}>
          {all}
        </a>
      ) : (
        <details class="small">
          <summary>{cards.length > 1 ? all : 'The card'}</summary>
          <EventCards event={event} />
        </details>
      )}
    </>
  );
}

function Cause({ event }: { event: DriftEvent }): View {
  const {
    kind,
    differences,
    source,
    cards: [card],
  } = event;
  if (kind === 'change' || !card) {
    return (
      <div class="wordy">
        {describeDifferences(differences)}
        <ChangedCards event={event} />
      </div>
    );
  }
  return (
    <span class="wordy">
      One card on <HostName host={card.host} source={source} />, {describeBaseline(event)}
      <small>
        <a href={paths.device(card.key)}>{card.id}</a>
      </small>
      <Note text={describeEventNotes(event).fromPeers} />
    </span>
  );
}

function Effects({ event }: { event: DriftEvent }): View {
  const { kind, effects, failedProbes, stoppedWorkloads, devices, movedDevices } = event;
  const { causes, alsoSeen } = describeEventNotes(event);
  return (
    <span class="wordy">
      {failedProbes.length > 0 && <strong class="toned bad">Since then, {describeFailures(failedProbes)}</strong>}
      {effects.length + failedProbes.length === 0 && <span class="muted">None beyond the thresholds</span>}
      {effects.map((effect, index) => (
        <>
          {index > 0 && ', '}
          <strong class={`toned nowrap ${effect.worse ? 'bad' : 'good'}`}>{describeEffect(effect)}</strong>
        </>
      ))}
      {kind === 'change' && movedDevices > 0 && movedDevices < devices && ` on ${describeMoved(event, 'card')}`}
      <Note text={causes} />
      <Note text={alsoSeen} />
      {stoppedWorkloads.length > 0 && (
        <small>
          Stopped fitting:{' '}
          {stoppedWorkloads.map((saved, index) => (
            <>
              {index > 0 && ', '}
              <a href={`${pathWith('/fit', { saved })}#answer`}>{saved}</a>
            </>
          ))}
        </small>
      )}
    </span>
  );
}

export function EventTable({ events, empty }: { events: DriftEvent[]; empty?: string }): View {
  return (
    <Table
      caption="Drift"
      blocks
      rows={events}
      empty={empty}
      columns={[
        { head: 'Verdict', cell: ({ verdict }) => <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge> },
        { head: 'Card', cell: (event) => <Subject event={event} /> },
        { head: 'What happened', cell: (event) => <Cause event={event} /> },
        { head: 'Effect', cell: (event) => <Effects event={event} /> },
        {
          head: 'Basis and age',
          numeric: true,
          cell: (event) => (
            <>
              <SourceBadge cohort={event} />
              <small>
                <Age at={event.at} />
              </small>
            </>
          ),
        },
      ]}
    />
  );
}
