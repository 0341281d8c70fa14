import { isClean, waterfall } from '@tare/analysis';
import { estimatorOf, modelOfReport } from '@tare/answers';
import { apiLabel, basisOf, formatBytes } from '@tare/schema';
import { requireReport } from '../api/reports.ts';
import { BasisBadge, Notice, newRoutes, Panel, paths, pathWith } from '../frame/mod.ts';
import { Curves } from './parts/curves.tsx';
import { Findings, findingsOfReport, Holders, NoFault } from './parts/findings.tsx';
import { formatTime, HostLink, SoftwareBadge } from './parts/lists.tsx';
import { SourceBadge, WaterfallChart, WaterfallTable } from './parts/memory.tsx';
import { MemoryFacts, ProbeTable, ReportStats, SetupFacts, SpeedTable } from './parts/report-facts.tsx';

export const reportPage = newRoutes();

reportPage.get('/reports/:id', (c) => {
  const { report, source, host, agent, deviceKey } = requireReport(c, c.req.param('id'), c.req.query('agent'));
  const model = modelOfReport(c.var.store, report);
  const findings = findingsOfReport(report);
  const steps = waterfall(report, model);
  const estimate =
    report.source === 'imported' && steps.usableBytes === null ? estimatorOf(c.var.store).forReport(report) : null;
  return c.render(
    <>
      {!isClean(report) && (
        <Notice tone="warn">
          This run stays out of comparisons: the card was busy, the probe stopped at a budget, or a CPU stood in for a
          GPU.
        </Notice>
      )}
      <ReportStats report={report} advertisedBytes={model.advertisedBytes} />
      <div class="columns wide-first">
        <Panel title="Where the memory goes">
          <WaterfallChart waterfall={steps} />
          <details>
            <summary>The steps in exact bytes</summary>
            <WaterfallTable waterfall={steps} />
          </details>
        </Panel>
        <div class="stack">
          {estimate && (
            <Panel
              title="Usable, by estimate"
              hint="A vendor's tool does not measure it."
              actions={<BasisBadge basis={estimate.basis} />}
            >
              <strong>
                {formatBytes(estimate.lowBytes)} to {formatBytes(estimate.highBytes)} with {estimate.runtime}
              </strong>
              <p class="muted">{estimate.reasons.join(' ')}</p>
            </Panel>
          )}
          <Panel title="Findings">
            {findings.length > 0 ? (
              <Findings findings={findings} host={host} />
            ) : (
              <NoFault isTested={steps.usableBytes !== null} />
            )}
          </Panel>
          {report.holders.length > 0 && (
            <Panel title="Held by others">
              <Holders holders={report.holders} />
            </Panel>
          )}
          {report.memory.grantedBytes !== null && (
            <Panel title="More on memory">
              <MemoryFacts report={report} />
            </Panel>
          )}
        </div>
      </div>
      <Curves report={report} />
      <div class="columns">
        <Panel title="Speed">
          <SpeedTable report={report} />
        </Panel>
        <Panel title="Probes">
          <ProbeTable report={report} />
        </Panel>
      </div>
      <Panel title="Device and conditions">
        <SetupFacts report={report} />
      </Panel>
    </>,
    {
      title: report.api ? `${model.name} through ${apiLabel(report.api)}` : model.name,
      lead: (
        <>
          <SourceBadge cohort={{ source, basis: basisOf(report) }} />{' '}
          {report.device.kind === 'software' && <SoftwareBadge />} Report of {formatTime(report.measuredAt)}
          {source !== 'reference' && host !== null && (
            <>
              {' '}
              from <HostLink host={host} />
            </>
          )}
        </>
      ),
      section: '/fleet',
      simulated: source === 'simulated',
      actions: (
        <>
          <a class="button" href={paths.device(deviceKey)}>
            This device
          </a>
          <a class="button" href={pathWith(`/api/v1${paths.report(report.id)}`, { agent })}>
            JSON
          </a>
        </>
      ),
    },
  );
});
