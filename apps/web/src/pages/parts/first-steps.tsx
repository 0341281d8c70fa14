import { holdingsOf, listDevices } from '@tare/answers';
import { listHosts, localAgentName } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import { Panel, Prose, type SiteEnv, useInstallation, useUrlWith, type View } from '../../frame/mod.ts';
import { HostLink } from './lists.tsx';

/** Leads an install that has nothing of its own to compare: what is happening, and what can be done meanwhile. */
export function NothingMeasuredYet(): View {
  const { store } = useRequestContext<SiteEnv>().var;
  const hubName = localAgentName(store);
  const [hub] = hubName === null ? [] : listHosts(store, Date.now(), [hubName]);
  const activity = hub?.status === 'online' ? hub.heartbeat?.activity : undefined;
  const software = listDevices(store, { kind: 'software' }).total;
  const cards = listDevices(store, { kind: 'card' }).total;
  return (
    <Panel
      title={cards > 0 ? 'No card of yours has a clean measurement yet' : 'No card of yours has been measured yet'}
    >
      {cards > 0 && <p>A busy card, or a run within a budget, gives no figure that can be compared.</p>}
      {hub && activity && software === 0 && (
        <p>
          The agent of this machine, <HostLink host={hub.name} />, says: <Prose text={activity} host={hub.name} />
        </p>
      )}
      {software > 0 && cards === 0 && (
        <p>
          No GPU was found, so a CPU stood in to try the probes. That is no card, and counts in no total.{' '}
          <Prose text="If there should be a GPU, `tare doctor` says what is missing." host={hubName} />
        </p>
      )}
      {holdingsOf(store).simulated && (
        <p>
          Simulated cards are left out. <a href={useUrlWith({ source: 'simulated' })}>Show the simulated cards</a>.
        </p>
      )}
      <p>
        <a href="/fit">Fit</a> and <a href="/buy">Buy</a> work already, from the catalogue. To look around a simulated
        fleet, run <code>{useInstallation().demoCommand}</code>.
      </p>
    </Panel>
  );
}
