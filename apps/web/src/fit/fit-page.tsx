import type { SetupChoice } from '@tare/analysis';
import {
  answerFit,
  choiceParameter,
  type FitAnswer,
  parseQuery,
  setupChoiceOf,
  textParameter,
  UnknownCardError,
} from '@tare/answers';
import { fieldOfPath, InputError, WORKLOAD_FIELDS, type Workload, WorkloadError } from '@tare/schema';
import { listWorkloads, readWorkload, saveEditedWorkload, WorkloadChangedError } from '@tare/store';
import {
  limitForm,
  type Mistakes,
  newRoutes,
  pathWith,
  queryOf,
  readForm,
  rememberChange,
  type SiteContext,
} from '../frame/mod.ts';
import { AnswerView } from './answer-view.tsx';
import { FIELD_LABELS } from './form-fields.tsx';
import { JobFormView } from './job-forms.tsx';
import { FileError, formOfWorkload, type JobForm, workloadOfForm } from './job-state.ts';
import { fitQuerySchema, scopeOfQuery, workloadOfQuery } from './query.ts';

export const fitPage = newRoutes();

const formSchema = fitQuerySchema.extend({
  fileModel: textParameter('a model that came from a file'),
  editing: textParameter('the saved workload that is being edited'),
  seen: textParameter('when that workload was saved, as the form found it'),
  asFile: choiceParameter('edits the job as a file', ['true']),
});
const pageSchema = formSchema.extend({
  all: choiceParameter('lists every card', ['true']),
  stored: choiceParameter('is passed over: links of earlier releases hold it', ['true']),
});
const saveSchema = formSchema.extend({
  replace: choiceParameter('replaces one of the same name', ['true']),
  copy: choiceParameter('keeps the workload that was being edited', ['true']),
});

/** Servers and proxies refuse addresses of about twice this. */
const MAX_ADDRESS_LENGTH = 4000;

interface Page {
  form: JobForm;
  answer?: FitAnswer;
  mistakes?: Mistakes;
  showAll?: boolean;
}

/** Each mistake under its field. One that has none goes under the file's box. */
function mistakesOf(error: unknown): Mistakes {
  if (!(error instanceof InputError)) throw error;
  if (error instanceof UnknownCardError) return { card: error.message };
  if (error instanceof FileError || !(error instanceof WorkloadError)) return { job: error.message };
  const mistakes: Mistakes = {};
  for (const { path, message } of error.mistakes) {
    const field = fieldOfPath(path);
    const line = field === 'array' && typeof path[1] === 'number' ? `Line ${path[1] + 1}: ` : '';
    mistakes[field !== 'config' && FIELD_LABELS[field] ? field : 'job'] ??= line + message;
  }
  return mistakes;
}

function show(c: SiteContext, { form, answer, mistakes = {}, showAll = false }: Page): Response | Promise<Response> {
  if (Object.keys(mistakes).length > 0) c.status(400);
  const saved = listWorkloads(c.var.store);
  return c.render(
    <>
      {saved.length > 0 && (
        <p class="actions">
          <span class="muted">Saved:</span>
          {saved.map(({ name }) => (
            <a href={`${pathWith('/fit', { saved: name, source: form.source })}#answer`}>{name}</a>
          ))}
        </p>
      )}
      <JobFormView state={{ form, mistakes }} hasAnswer={answer !== undefined} />
      {answer && (
        <div id="answer" class="stack">
          <AnswerView answer={answer} showAll={showAll} />
        </div>
      )}
    </>,
    { title: 'Will it fit?', lead: 'A job against what each card really gives.', simulated: Boolean(form.source) },
  );
}

/** The page's own choices, which are no part of the job. */
function choicesOf(form: JobForm): Pick<JobForm, 'card' | 'label' | 'source' | keyof SetupChoice> {
  return { card: form.card, label: form.label, source: form.source, ...setupChoiceOf(form) };
}

/** The form for a job that came whole. */
function reopened(c: SiteContext, workload: Workload, form: JobForm): JobForm {
  const { editing, seen, saved } = form;
  const origin =
    saved && !editing ? { editing: saved, seen: readWorkload(c.var.store, saved).savedAt } : { editing, seen };
  return { ...formOfWorkload(workload), ...choicesOf(form), ...origin };
}

fitPage.get('/fit', (c) => {
  const { all, stored: _stored, ...query } = parseQuery(pageSchema, queryOf(c));
  const hasJob = ['saved', 'job', 'fileModel', ...WORKLOAD_FIELDS].some((field) => field in query);
  if (!hasJob) return show(c, { form: query });
  let form: JobForm = query;
  try {
    const isWhole = Boolean(query.saved ?? query.job);
    const workload = isWhole ? workloadOfQuery(c, query) : workloadOfForm(query);
    if (isWhole) form = reopened(c, workload, query);
    const answer = answerFit(c.var.store, workload, scopeOfQuery(c, query));
    return show(c, { form, answer, showAll: all !== undefined });
  } catch (error) {
    return show(c, { form, mistakes: mistakesOf(error) });
  }
});

async function filledFields(c: SiteContext): Promise<object> {
  const { fields } = await readForm(c);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value?.trim()));
}

// A pasted file can be too long for an address. What it comes to seldom is, and the address can then be shared.
fitPage.post('/fit', async (c) => {
  const form = parseQuery(formSchema, await filledFields(c));
  try {
    const workload = form.saved ? workloadOfQuery(c, form) : workloadOfForm(form);
    const address = pathWith(
      '/fit',
      form.job
        ? { job: JSON.stringify(workload), ...choicesOf(form), editing: form.editing, seen: form.seen }
        : { ...form },
    );
    if (address.length <= MAX_ADDRESS_LENGTH) return c.redirect(address, 303);
    const answer = answerFit(c.var.store, workload, scopeOfQuery(c, form));
    return show(c, { form: reopened(c, workload, form), answer, showAll: true });
  } catch (error) {
    return show(c, { form, mistakes: mistakesOf(error) });
  }
});

fitPage.post('/fit/save', limitForm, async (c) => {
  const { replace, copy, ...form } = parseQuery(saveSchema, await filledFields(c));
  const { store } = c.var;
  let workload: Workload;
  try {
    workload = workloadOfForm(form);
  } catch (error) {
    return show(c, { form, mistakes: mistakesOf(error) });
  }
  const { name = workload.model?.name } = workload;
  const edited = form.editing && !copy ? { name: form.editing, savedAt: form.seen } : undefined;
  try {
    saveEditedWorkload(store, { ...workload, name }, { edited, replace: replace !== undefined });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Once the form has told of the newer version, saving again replaces it.
    const seen = error instanceof WorkloadChangedError ? error.savedAt : form.seen;
    return show(c, { form: { ...form, seen }, mistakes: { name: error.message } });
  }
  const page = pathWith('/fit', { saved: name, ...choicesOf(form) });
  rememberChange(c, { page, lines: [`Saved “${name}”.`], link: { href: '/buy', text: 'See which cards to buy' } });
  return c.redirect(page, 303);
});
