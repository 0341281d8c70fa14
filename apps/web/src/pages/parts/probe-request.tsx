import type { FleetHost } from '@tare/store';
import { ActionButton, Age, Notice, Prose, paths, type View } from '../../frame/mod.ts';

export function ProbeNow({ agent }: { agent: FleetHost | null }): View | null {
  if (!agent || agent.request || ['revoked', 'retired', 'scheduled'].includes(agent.status)) return null;
  return (
    <ActionButton action={`${paths.host(agent.name)}/probe`} purpose="probe now" class="primary">
      Probe now
    </ActionButton>
  );
}

/** How a request ended is news for this long. */
const SHOWN_FOR_MS = 86_400_000;

function stateOf({ status, heartbeat }: FleetHost): string {
  if (status === 'online') return `The agent says: ${heartbeat?.activity}.`;
  return status === 'scheduled'
    ? 'Only a long-running agent takes requests.'
    : 'It waits until the agent is heard from.';
}

/** The page asks for itself again while `data-live` is there, and swaps this part. */
export function RequestStatus({ agent }: { agent: FleetHost | null }): View | null {
  if (!agent) return null;
  const { request, lastRequest: last } = agent;
  if (request) {
    return (
      <div id="request" data-live aria-live="polite">
        <Notice>
          <div class="request">
            <span>
              Probe requested <Age at={request.requestedAt} />, for each card once it is idle. {stateOf(agent)}
            </span>
            <ActionButton action={`${paths.host(agent.name)}/probe/cancel`} purpose="cancel it">
              Cancel
            </ActionButton>
          </div>
        </Notice>
      </div>
    );
  }
  if (!last || Date.now() - Date.parse(last.endedAt) > SHOWN_FOR_MS) return null;
  return (
    <div id="request" aria-live="polite">
      <Notice>
        The probe that was requested <Age at={last.requestedAt} />{' '}
        {last.state === 'cancelled' ? 'was cancelled' : 'ended'} <Age at={last.endedAt} />.{' '}
        <Prose text={last.outcome ?? ''} host={agent.name} />
      </Notice>
    </div>
  );
}
