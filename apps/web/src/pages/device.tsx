import { type Effect, waterfall } from '@tare/analysis';
import { describeDevice, drift, FLEET_SOURCES, history, listProblems, listStoredReports } from '@tare/answers';
import { apiLabel } from '@tare/schema';
import { listHosts } from '@tare/store';
import { HTTPException } from 'hono/http-exception';
import { Notice, newRoutes, Panel, paths, pathWith } from '../frame/mod.ts';
import { Curves } from './parts/curves.tsx';
import { RetireButton } from './parts/decisions.tsx';
import { EventTable } from './parts/events.tsx';
import { Findings, Holders, NoFault } from './parts/findings.tsx';
import { HistoryChart } from './parts/history-chart.tsx';
import {
  DamageNotice,
  DeviceBadge,
  formatTime,
  HostBadge,
  HostLink,
  ReportTable,
  SoftwareBadge,
} from './parts/lists.tsx';
import { SourceBadge, WaterfallChart } from './parts/memory.tsx';
import { PeersPanel } from './parts/peers.tsx';
import { ProbeNow, RequestStatus } from './parts/probe-request.tsx';
import { ProblemList } from './parts/problems.tsx';
import { ReportStats, SetupFacts } from './parts/report-facts.tsx';
import { withSource } from './parts/sources.tsx';

export const devicePage = newRoutes();

const REPORTS_SHOWN = 6;

const STATE_NOTES = {
  missing: "Its host no longer sees this card, so it is out of today's totals. If it is gone for good, retire it.",
  retired: "This card is retired: it is out of today's totals, gates and metrics, and history keeps it.",
};

devicePage.get('/devices/:key', (c) => {
  const { store } = c.var;
  const key = c.req.param('key');
  const detail = describeDevice(store, key);
  if (!detail) throw new HTTPException(404, { message: `no device has the key ${JSON.stringify(key)}` });
  const { row, model, main, report, findings, isTested, standings } = detail;
  const isReference = row.source === 'reference';
  const filter = { device: row.key, source: isReference ? [row.source] : FLEET_SOURCES };
  const [agent = null] = row.host === null || isReference ? [] : listHosts(store, Date.now(), [row.host]);
  const holders =
    agent?.status === 'online'
      ? (agent.heartbeat?.cards.find(({ device }) => device.id === row.id)?.holders ?? [])
      : [];
  const events = drift(store, filter).items;
  const outlyingIn = (api: string | null): Effect[] =>
    events
      .flatMap((event) => [event, ...event.alsoSeen])
      .find((event) => event.against === 'peers' && event.api === api)?.effects ?? [];
  const problems = isReference ? [] : listProblems(store, { device: row.key }).items;
  // A card that has left the fleet has no problems, but what was found on it still holds.
  const notes = findings.filter(({ code }) => !problems.some((problem) => problem.code === code));
  const steps = waterfall(report, model);
  return c.render(
    <>
      {row.state !== 'present' && (
        <Notice tone={row.state === 'missing' ? 'bad' : 'warn'}>{STATE_NOTES[row.state]}</Notice>
      )}
      <DamageNotice damaged={main ? 0 : 1} />
      <RequestStatus agent={agent} />
      {problems.length > 0 && (
        <Panel title="Problems">
          <ProblemList problems={problems} />
        </Panel>
      )}
      <ReportStats report={report} advertisedBytes={model.advertisedBytes} />
      {events.length > 0 && (
        <Panel title="Drift">
          <EventTable events={events} />
        </Panel>
      )}
      <div class="columns wide-first">
        <Panel
          title="Where the memory goes"
          hint={`${report.api ? `Through ${apiLabel(report.api)}` : 'As reported'}, ${formatTime(report.measuredAt)}`}
          actions={
            main && (
              <a class="button" href={paths.report(report.id, main.agent)}>
                Full report
              </a>
            )
          }
        >
          <WaterfallChart waterfall={steps} />
        </Panel>
        <div class="stack">
          {(notes.length > 0 || problems.length === 0) && (
            <Panel title="Findings">
              {notes.length > 0 ? <Findings findings={notes} host={row.host} /> : <NoFault isTested={isTested} />}
            </Panel>
          )}
          {holders.length > 0 && (
            <Panel title="Held by others now">
              <Holders holders={holders} />
            </Panel>
          )}
          <Panel title="Device">
            <SetupFacts report={report} />
          </Panel>
        </div>
      </div>
      <div class="columns wide-first">
        {standings.map((comparison) => (
          <PeersPanel comparison={comparison} outlying={outlyingIn(comparison.reading.setup.api)} />
        ))}
        <Panel
          title="Usable memory over time"
          actions={
            <a class="button" href={withSource('/history', [row.source], { device: row.key })}>
              Other figures
            </a>
          }
        >
          <HistoryChart history={history(store, filter)} />
        </Panel>
      </div>
      <Curves report={report} />
      <Panel
        title="Latest reports"
        actions={
          <a class="button" href={pathWith('/reports', { device: row.key, source: isReference ? row.source : null })}>
            All reports
          </a>
        }
      >
        <ReportTable reports={listStoredReports(store, { ...filter, limit: REPORTS_SHOWN }).items} />
      </Panel>
    </>,
    {
      title: model.name,
      lead: (
        <>
          <SourceBadge cohort={row} /> {row.id}
          {!isReference && row.host !== null && (
            <>
              {' '}
              on <HostLink host={row.host} />
            </>
          )}{' '}
          {agent && <HostBadge status={agent.status} />} <DeviceBadge state={row.state} />{' '}
          {row.isSoftware && <SoftwareBadge />}
        </>
      ),
      section: '/fleet',
      simulated: row.source === 'simulated',
      actions: (
        <>
          {model.cardId && (
            <a class="button" href={`/catalog/${encodeURIComponent(model.cardId)}`}>
              In the catalogue
            </a>
          )}
          {row.state === 'present' && (
            <a class="button" href={withSource('/compare', [row.source], { pick: row.key })}>
              Compare
            </a>
          )}
          {!isReference && (
            <a
              class="button"
              href={pathWith('/usage', { device: row.key, source: row.source === 'simulated' ? row.source : null })}
            >
              Usage
            </a>
          )}
          {!isReference && <RetireButton path={paths.device(row.key)} isRetired={row.state === 'retired'} />}
          {row.state === 'present' && <ProbeNow agent={agent} />}
        </>
      ),
    },
  );
});
