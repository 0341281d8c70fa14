import { formatHours, formatMinute } from '@tare/analysis';
import { findJob, type Job, reasonNotToSave, saveJob, schedulerNameOf, usualWorkloadName } from '@tare/answers';
import { formatBytes } from '@tare/schema';
import { NameTakenError } from '@tare/store';
import {
  AdminForm,
  BasisBadge,
  Facts,
  Field,
  formHandler,
  Input,
  limitForm,
  newRoutes,
  Panel,
  Prose,
  paths,
  pathWith,
  type SiteContext,
  Stat,
  Table,
  useRefusal,
  type View,
} from '../frame/mod.ts';
import { JobState } from './job-table.tsx';
import { SignInLink, USAGE } from './parts.tsx';

export const jobPage = newRoutes();

function Saving({ job }: { job: Job }): View {
  const reason = reasonNotToSave(job);
  if (reason)
    return (
      <p>
        It cannot be saved: <Prose text={reason} />.
      </p>
    );
  const action = `/jobs/${job.id}`;
  const isNameTaken = useRefusal(action)?.error instanceof NameTakenError;
  return (
    <AdminForm action={action} purpose="save it" class="inline-fields">
      <Field label="Name">
        <Input name="name" value={usualWorkloadName(job)} maxlength={200} required />
      </Field>
      <div class="actions">
        {isNameTaken && (
          <label>
            <input type="checkbox" name="replace" value="true" /> Replace one of the same name
          </label>
        )}
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </AdminForm>
  );
}

function showJob(c: SiteContext, id: string): Response | Promise<Response> {
  const { job, cards = [] } = findJob(c.var.store, id, { isAdmin: c.var.admin }) ?? {};
  if (!job) return c.notFound();
  const simulated = job.basis === 'simulated';
  const period = { since: job.startedAt, until: job.lastSeenAt, source: simulated ? 'simulated' : null };
  return c.render(
    <>
      <div class="stats">
        <Stat
          label={job.fixedShare ? 'Peak: a fixed share' : 'Peak'}
          value={formatBytes(job.peakBytes)}
          detail={`on its fullest card, which can give ${formatBytes(job.limitBytes)}`}
        />
        <Stat label="Mean" value={formatBytes(job.meanBytes)} detail="on the same card" />
        <Stat
          label="Card-hours"
          value={formatHours(job.cardHours)}
          detail={`${formatHours(job.busyHours)} of them busy`}
        />
      </div>
      <div class="columns">
        <Panel title="The job">
          <Facts
            facts={[
              ['State', <JobState state={job.state} />],
              ['User', c.var.admin ? (job.user ?? 'not sent') : <SignInLink>Sign in to see</SignInLink>],
              ['Host', job.host && <a href={paths.host(job.host)}>{job.host}</a>],
              ['Scheduler', schedulerNameOf(job)],
              ['Framework', job.framework],
              ['Started', `${formatMinute(job.startedAt)}${job.foundRunning ? ', or earlier' : ''}`],
              [job.endedAt ? 'Ended' : 'Last seen', formatMinute(job.lastSeenAt)],
              ['Basis', <BasisBadge basis={job.basis} />],
            ]}
          />
        </Panel>
        <Panel title="Save as a workload" hint="Fit and Buy can then say which cards would hold it.">
          <Saving job={job} />
        </Panel>
      </div>
      <Panel title="Its cards" hint="The fullest first. Each leads to its timeline while the job ran.">
        <Table
          caption="The job's cards"
          rows={cards}
          columns={[
            { head: 'Model', cell: ({ model }) => model.name },
            {
              head: 'Card',
              cell: ({ deviceKey, stored }) => (
                <a class="wordy" href={pathWith('/usage', { device: deviceKey, ...period })}>
                  {stored.deviceId}
                </a>
              ),
            },
          ]}
        />
      </Panel>
    </>,
    { ...USAGE, title: job.process ? `Job ${job.id}: ${job.process}` : `Job ${job.id}`, simulated },
  );
}

jobPage.get('/jobs/:id', (c) => showJob(c, c.req.param('id')));

jobPage.post(
  '/jobs/:id',
  limitForm,
  formHandler(
    {
      page: (c) => `/jobs/${encodeURIComponent(c.req.param('id') ?? '')}`,
      field: 'name',
      answersScriptsWithPage: true,
    },
    (c, { fields: { name, replace } }) => {
      const saved = saveJob(c.var.store, c.req.param('id') ?? '', { name, replace: replace !== undefined });
      return {
        lines: [`Saved as “${saved.name}”. ${saved.notes.join(' ')}`],
        link: { href: pathWith('/fit', { saved: saved.name }), text: 'See which cards it fits' },
      };
    },
  ),
);
