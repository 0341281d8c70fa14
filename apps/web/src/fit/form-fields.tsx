import type { Child } from 'hono/jsx';
import { MAX_FORM_BYTES, MarkedField, type Mistakes, Options, type View } from '../frame/mod.ts';
import type { JobForm } from './job-state.ts';

export interface FormState {
  form: JobForm;
  mistakes: Mistakes<keyof JobForm>;
}

export const FIELD_LABELS: Partial<Record<keyof JobForm, string>> = {
  name: 'Name',
  model: 'Model',
  parameters: 'Parameters',
  precision: 'Precision',
  contextLength: 'Context length',
  task: 'Task',
  batch: 'Batch',
  cachePrecision: 'Cache precision',
  memoryFraction: 'Memory fraction',
  optimizer: 'Optimizer',
  loraRank: 'LoRA rank',
  checkpointing: 'Gradient checkpointing',
  mixedPrecision: 'Mixed precision',
  split: 'Split over cards',
  grid: 'Grid',
  array: 'Arrays',
  fft: 'FFT',
  halo: 'Halo',
  localBytesPerThread: 'Local memory per thread',
  processes: 'Processes per card',
  api: 'API',
  cards: 'Cards',
  card: 'Only cards named',
  label: 'Only hosts labelled',
  job: 'Workload file',
};

interface FieldProps {
  state: FormState;
  name: keyof JobForm;
  hint?: Child;
  /** The tasks that have this field. The page's style hides it for the others. */
  tasks?: readonly string[];
}

function JobField({
  state: { mistakes },
  name,
  hint,
  tasks,
  control,
}: FieldProps & { control: (attributes: object) => View }): View {
  // A field with a mistake is in view whatever the task.
  const shownFor = mistakes[name] ? undefined : tasks?.join(' ');
  return (
    <MarkedField
      name={name}
      label={FIELD_LABELS[name]}
      hint={hint}
      mistakes={mistakes}
      control={control}
      data-tasks={shownFor}
    />
  );
}

export function TextField(props: FieldProps): View {
  const value = props.state.form[props.name]?.toString();
  return <JobField {...props} control={(attributes) => <input {...attributes} value={value} />} />;
}

/** The page's script holds back a form that the server would refuse unread. */
const PASTED_FILE_LIMIT = {
  'data-max-bytes': MAX_FORM_BYTES,
  'data-too-large': 'That file is too long for this page.',
};

export function LinesField({ rows, ...props }: FieldProps & { rows: number }): View {
  const lines = [props.state.form[props.name] ?? []].flat();
  const limit = props.name === 'job' ? PASTED_FILE_LIMIT : {};
  const control = (attributes: object): View => (
    <textarea {...attributes} {...limit} rows={rows} spellcheck={false}>
      {lines.join('\n')}
    </textarea>
  );
  return <JobField {...props} control={control} />;
}

interface ChoiceFieldProps extends FieldProps {
  blank: string;
  options: (readonly [value: string, label: string])[];
}

export function ChoiceField({ blank, options, ...props }: ChoiceFieldProps): View {
  const chosen = props.state.form[props.name]?.toString() ?? '';
  const control = (attributes: object): View => (
    <select {...attributes}>
      <Options options={options} chosen={chosen} blank={blank} />
    </select>
  );
  return <JobField {...props} control={control} />;
}

export function SwitchField({ state, name, tasks }: FieldProps): View {
  return (
    <label data-tasks={tasks?.join(' ')}>
      <input type="checkbox" name={name} value="true" checked={/^(true|yes)$/i.test(String(state.form[name]))} />{' '}
      {FIELD_LABELS[name]}
    </label>
  );
}
