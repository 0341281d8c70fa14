import { PROBLEM_CODES, PROBLEM_KINDS, SEVERITIES } from '@tare/analysis';
import { acknowledge, findProblems, labelChoices, listProblems, parseQuery, problemsQuerySchema } from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  Filters,
  formHandler,
  keepingForm,
  limitForm,
  localPath,
  NoMatch,
  newRoutes,
  Pager,
  Panel,
  pathWith,
  queryOf,
  Select,
  SignInButton,
  type SiteContext,
  type SiteEnv,
  type View,
} from '../frame/mod.ts';
import { describeOpen, ProblemList } from './parts/problems.tsx';
import { LabelFields } from './parts/sources.tsx';

export const problemsPage = newRoutes();

const PROBLEMS_PER_PAGE = 30;
const KINDS = PROBLEM_CODES.map((code) => [code, PROBLEM_KINDS[code].title] as const);

function ProblemFilters(): View {
  return (
    <Filters keep={['host', 'device', 'source']}>
      <Select label="Severity" name="severity" blank="All" options={SEVERITIES} />
      <Select label="Kind" name="code" blank="All" options={KINDS} />
      <Select
        label="Acknowledged"
        name="acknowledged"
        blank="Either"
        options={[
          ['false', 'No'],
          ['true', 'Yes'],
        ]}
      />
      <LabelFields labels={labelChoices(useRequestContext<SiteEnv>().var.store)} />
    </Filters>
  );
}

function showProblems(c: SiteContext): Response | Promise<Response> {
  const { store, admin } = c.var;
  const query = parseQuery(problemsQuerySchema, queryOf(c));
  const problems = listProblems(store, { limit: PROBLEMS_PER_PAGE, ...query });
  return c.render(
    <>
      <ProblemFilters />
      <Panel
        title="Problems"
        hint={describeOpen(problems)}
        actions={!admin && problems.total > 0 && <SignInButton purpose="acknowledge" />}
      >
        <ProblemList problems={problems.items} />
        {problems.total === 0 && (
          <p class="empty">
            <NoMatch
              noun="problem"
              whenUnfiltered="No problem is known. Only hosts with an agent, and imported cards, can have one."
            />
          </p>
        )}
        <Pager page={problems} />
      </Panel>
    </>,
    {
      title: 'Problems',
      lead: 'All that needs a look, the gravest first. One that is acknowledged returns if it gets worse.',
      actions: (
        <a class="button" href={pathWith('/api/v1/problems', { ...queryOf(c), cursor: null, format: 'csv' })}>
          Export CSV
        </a>
      ),
    },
  );
}

problemsPage.get(
  '/problems',
  keepingForm('Problems', () => <ProblemFilters />, showProblems),
);

problemsPage.post(
  '/problems/:id/acknowledge',
  limitForm,
  formHandler({ page: '/problems', field: 'note' }, (c, { fields: { note, undo, next } }, back) => {
    const { store } = c.var;
    const id = c.req.param('id') ?? '';
    const page = next === undefined ? back : localPath(next);
    const problem = findProblems(store).find((found) => found.id === id);
    if (!problem) return { page, lines: ['That problem cleared while the page was open.'] };
    const formerNote = problem.acknowledged ? (problem.acknowledgement?.note ?? '') : undefined;
    // A form that was left open must not erase, with its empty field, the note that somebody else has given.
    const { title, host } = acknowledge(store, { id, note: note || formerNote, undo: Boolean(undo) });
    const subject = host === null ? `“${title}”` : `“${title}” on ${host}`;
    const action = `/problems/${id}/acknowledge`;
    if (undo) return { page, lines: [`${subject} is open again.`], undo: { action, fields: { note: formerNote } } };
    return {
      page,
      lines: [`${subject} stays quiet unless it gets worse.`],
      undo: { action, fields: { undo: 'yes' } },
    };
  }),
);
