import { countOf, type Severity } from '@tare/analysis';
import type { FleetProblem, Problems } from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  AdminForm,
  Age,
  Badge,
  Input,
  Prose,
  paths,
  pathWith,
  type SiteEnv,
  type Tone,
  type View,
} from '../../frame/mod.ts';

export const SEVERITY_TONES: Record<Severity, Tone> = { critical: 'bad', warning: 'warn' };

/** The page that shows most of it. */
function pathOf({ code, host, deviceKey, simulated }: FleetProblem): string {
  if (deviceKey) return paths.device(deviceKey);
  if (host !== null && code !== 'regression') return paths.host(host);
  return pathWith('/drift', { verdict: 'regression', host, source: simulated ? 'simulated' : null });
}

function placeOf({ host, deviceId, devices }: FleetProblem): string {
  const cards = devices > 1 ? countOf(devices, 'card') : deviceId;
  return [host, cards].filter(Boolean).join(' · ');
}

function Acknowledge({ id, acknowledged }: FleetProblem): View | null {
  if (!useRequestContext<SiteEnv>().var.admin) return null;
  return (
    <AdminForm action={`/problems/${id}/acknowledge`} purpose="acknowledge it" class="acknowledge">
      {acknowledged ? (
        <input type="hidden" name="undo" value="yes" />
      ) : (
        <Input name="note" aria-label="Note" placeholder="A note, if you like" maxlength={1000} />
      )}
      <button type="submit">{acknowledged ? 'Reopen' : 'Acknowledge'}</button>
    </AdminForm>
  );
}

/** `brief` leaves out what clears each, and the means to acknowledge it. */
export function ProblemList({ problems, brief = false }: { problems: FleetProblem[]; brief?: boolean }): View {
  return (
    <ul class={brief ? 'items tiles problems' : 'items problems'}>
      {problems.map((problem) => (
        <li class={problem.acknowledged ? 'plain' : SEVERITY_TONES[problem.severity]}>
          <a href={pathOf(problem)}>{problem.title}</a>{' '}
          <Badge tone={problem.acknowledged ? 'plain' : SEVERITY_TONES[problem.severity]}>
            {problem.acknowledged ? 'acknowledged' : problem.severity}
          </Badge>{' '}
          {problem.simulated && !useRequestContext<SiteEnv>().var.site.demo && (
            <Badge tone="simulated">simulated</Badge>
          )}
          <div class="muted small">
            {[placeOf(problem), !brief && problem.code, 'first seen '].filter(Boolean).join(' · ')}
            <Age at={problem.since} />
          </div>
          <div>
            <Prose text={problem.message} host={problem.host} />
          </div>
          <p>
            What to do: <Prose text={problem.advice} host={problem.host} />{' '}
            {!brief && <Prose text={problem.clears} host={problem.host} />}
          </p>
          {problem.note && <p>Note: {problem.note}</p>}
          {!brief && <Acknowledge {...problem} />}
        </li>
      ))}
    </ul>
  );
}

export function describeOpen({ open, total }: Problems): string {
  const acknowledged = total - open.critical - open.warning;
  const parts = [
    open.critical > 0 && `${open.critical} critical`,
    open.warning > 0 && countOf(open.warning, 'warning'),
    acknowledged > 0 && `${acknowledged} acknowledged`,
  ];
  return parts.filter(Boolean).join(', ');
}
