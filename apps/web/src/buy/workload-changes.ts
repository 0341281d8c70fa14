// What the Buy page's forms do to the saved workloads.
import { TASK_LABELS } from '@tare/analysis';
import { ChangedMeanwhileError } from '@tare/answers';
import { goesWithTask, parseWorkload, TASKS, type Workload, workloadFromFields } from '@tare/schema';
import { isSameWorkload, listWorkloads, readWorkload, removeWorkload, type Store, saveWorkload } from '@tare/store';
import { type FormOptions, formHandler, limitForm, newRoutes, pathWith } from '../frame/mod.ts';

export const workloadChangeRoutes = newRoutes();

/** A script gives the page's choices in the address that it posts to. */
export const BUY_PAGE: FormOptions = { page: (c) => `/buy${new URL(c.req.url).search}` };

function choicesOf(page: string): URLSearchParams {
  return new URL(page, 'http://localhost').searchParams;
}

/** The same job keeps its name, and another never replaces it. */
function freeNameFor(store: Store, workload: Workload, wanted: string): string {
  const savedByName = new Map(listWorkloads(store).map((saved) => [saved.name, saved.workload]));
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted} ${number}`;
    const holder = savedByName.get(name);
    if (!holder || isSameWorkload(holder, { ...workload, name })) return name;
  }
}

workloadChangeRoutes.post(
  '/workloads/model',
  limitForm,
  formHandler(BUY_PAGE, ({ var: { store } }, { fields }, back) => {
    const { languageModel: model, task, contextLength, batch } = fields;
    const knownTask = TASKS.find((name) => name === task) ?? 'infer';
    const checkpointing = goesWithTask(knownTask, 'checkpointing', true) || undefined;
    const workload = workloadFromFields({ model, task, contextLength, batch, checkpointing });
    const name = freeNameFor(store, workload, `${workload.model?.name}, ${TASK_LABELS[knownTask]}`);
    saveWorkload(store, { ...workload, name });
    const choices = choicesOf(back);
    // A page that names no demand takes every saved workload, the new one too.
    const takesAll = !choices.has('workload') && !choices.get('fromUsage');
    const page = takesAll ? back : pathWith(back, { workload: [...choices.getAll('workload'), name] });
    return { page, lines: [`Added the job “${name}”.`] };
  }),
);

workloadChangeRoutes.post(
  '/workloads',
  limitForm,
  formHandler({ page: '/buy' }, ({ var: { store } }, { fields: { job = '', name, replace } }) => {
    const workload = workloadFromFields({ name }, { base: parseWorkload(job) });
    const saved = saveWorkload(store, workload, { replace: replace !== undefined });
    return { lines: [`Saved “${saved.name}”.`] };
  }),
);

workloadChangeRoutes.post(
  '/workloads/remove',
  limitForm,
  formHandler(BUY_PAGE, ({ var: { store } }, { fields: { name = '', seen } }, back) => {
    if (seen !== undefined && seen !== readWorkload(store, name).savedAt) {
      throw new ChangedMeanwhileError(
        'name',
        `“${name}” changed while this page was open. Look it over, and try again`,
      );
    }
    const { workload } = removeWorkload(store, name);
    const others = choicesOf(back)
      .getAll('workload')
      .filter((chosen) => chosen !== name);
    const undo = { action: '/workloads', fields: { job: JSON.stringify(workload), back } };
    return { page: pathWith(back, { workload: others }), lines: [`Removed “${name}”.`], undo };
  }),
);
