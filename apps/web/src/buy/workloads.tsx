// The Buy page's saved workloads: their list, and the form that adds one.
import type { Purchase } from '@tare/answers';
import { NAMED_MODELS, type Task } from '@tare/schema';
import { listWorkloads } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import {
  ActionButton,
  AdminForm,
  type Column,
  Panel,
  Prose,
  pathWith,
  Select,
  type SiteEnv,
  Table,
  type View,
} from '../frame/mod.ts';

export function Workloads({ workloads }: Pick<Purchase, 'workloads'>): View {
  const columns: Column<Purchase['workloads'][number]>[] = [
    { head: 'Name', cell: ({ name }) => <a href={`${pathWith('/fit', { saved: name })}#answer`}>{name}</a> },
    {
      head: 'Job, and what its need rests on',
      cell: ({ summary, notes }) => (
        <>
          {summary}
          {notes.map((note) => (
            <small>
              <Prose text={note} />
            </small>
          ))}
        </>
      ),
    },
    {
      head: 'Saved',
      numeric: true,
      cell: ({ name, savedAt }) => (
        <>
          {savedAt.slice(0, 10)}{' '}
          <ActionButton action="/workloads/remove" fields={{ name, seen: savedAt }} label={`Remove ${name}`}>
            Remove
          </ActionButton>
        </>
      ),
    },
  ];
  return (
    <Panel title="Workloads" hint="An option must hold each of them, one at a time.">
      <Table caption="Workloads" columns={columns} rows={workloads} />
    </Panel>
  );
}

const TASK_CHOICES: [Task, string][] = [
  ['serve', 'Serve it (vLLM)'],
  ['lora', 'Fine-tune it with LoRA'],
  ['qlora', 'Fine-tune it with QLoRA'],
  ['train', 'Train all its weights'],
  ['infer', 'Run it for one user'],
];

export function AddJob({ title }: { title: string }): View {
  const last = listWorkloads(useRequestContext<SiteEnv>().var.store).findLast(({ workload }) => workload.model?.name);
  const models = NAMED_MODELS.map(({ name }) => name);
  const hint = (
    <>
      A language model, in its own precision, with gradient checkpointing where it is trained. For any other job or
      setting, <a href="/fit">describe it on Fit</a> and save it.
    </>
  );
  return (
    <Panel title={title} hint={hint}>
      <AdminForm action="/workloads/model" purpose="add a job" class="inline-fields">
        <Select
          label="Language model"
          name="languageModel"
          options={models}
          value={models.find((name) => name === last?.workload.model?.name) ?? ''}
        />
        <Select label="Task" name="task" options={TASK_CHOICES} />
        <Select label="Context length" name="contextLength" options={['2k', '4k', '8k', '32k', '128k']} value="4k" />
        <Select label="Sequences at once" name="batch" options={['1', '4', '8', '16', '64']} />
        <button type="submit">Add the job</button>
      </AdminForm>
    </Panel>
  );
}
