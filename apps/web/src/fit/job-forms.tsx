import { labelChoices } from '@tare/answers';
import { API_LABELS, NAMED_MODELS, OPTIMIZERS, parseWorkload, TASKS_OF_OPTIONS } from '@tare/schema';
import { useRequestContext } from 'hono/jsx-renderer';
import { SetupFields } from '../catalog/setup-fields.tsx';
import { HiddenFields, Panel, SignInButton, type SiteEnv, type View } from '../frame/mod.ts';
import { ChoiceField, type FormState, LinesField, SwitchField, TextField } from './form-fields.tsx';

type Choices = [value: string, label: string][];

const PRECISION_OPTIONS: Choices = [
  ['int4', '4 bits'],
  ['int8', '8 bits, integer'],
  ['float8', '8 bits, float8'],
  ['bfloat16', '16 bits, bfloat16'],
  ['float16', '16 bits, float16'],
  ['float32', '32 bits'],
];
const TASK_OPTIONS: Choices = [
  ['serve', 'Serving (vLLM)'],
  ['lora', 'Fine-tuning: LoRA'],
  ['qlora', 'Fine-tuning: QLoRA'],
  ['train', 'Full training'],
];
const SPLIT_OPTIONS: Choices = [
  ['layers', 'By layers'],
  ['tensor', 'Tensor-parallel'],
  ['sharded', 'Sharded (FSDP)'],
];
const FFT_OPTIONS: Choices = [
  ['complex64', 'complex64'],
  ['complex128', 'complex128'],
  ['float32', 'float32, real to complex'],
  ['float64', 'float64, real to complex'],
];

const asOptions = (values: readonly string[]): Choices => values.map((value) => [value, value]);

function fileModelLabel(text: string): string {
  try {
    const { name, architecture } = parseWorkload(text).model ?? {};
    return `From your file: ${name ?? architecture?.model_type ?? 'its own sizes'}`;
  } catch {
    return 'From your file';
  }
}

function ModelFields({ state }: { state: FormState }): View {
  const { fileModel } = state.form;
  const only = (name: keyof typeof TASKS_OF_OPTIONS): Parameters<typeof SwitchField>[0] => ({
    state,
    name,
    tasks: TASKS_OF_OPTIONS[name],
  });
  return (
    <Panel title="A language model" hint="Choose a model. The rest has defaults.">
      <div class="stack">
        <div class="fields">
          <ChoiceField
            state={state}
            name="model"
            blank={fileModel ? fileModelLabel(fileModel) : 'None, or not listed'}
            options={asOptions(NAMED_MODELS.map(({ name }) => name))}
          />
          <ChoiceField state={state} name="precision" blank="As published" options={PRECISION_OPTIONS} />
          <TextField state={state} name="contextLength" hint="As in 32k; 4,096 if empty" />
          <ChoiceField state={state} name="task" blank="Inference" options={TASK_OPTIONS} />
          <TextField state={state} name="batch" hint="Sequences at once; 1 if empty" />
          <TextField state={state} name="parameters" hint="For one not listed, as in 7B" />
          <ChoiceField {...only('cachePrecision')} blank="16 bits" options={PRECISION_OPTIONS} />
          <TextField {...only('memoryFraction')} hint="Of the card; 0.9 if empty" />
          <ChoiceField {...only('optimizer')} blank="adamw" options={asOptions(OPTIMIZERS.slice(1))} />
          <TextField {...only('loraRank')} hint="16 if empty" />
          <ChoiceField state={state} name="split" blank="By the task" options={SPLIT_OPTIONS} />
        </div>
        <div class="actions" data-tasks={TASKS_OF_OPTIONS.checkpointing.join(' ')}>
          <SwitchField state={state} name="checkpointing" />
          <SwitchField state={state} name="mixedPrecision" />
        </div>
      </div>
    </Panel>
  );
}

function ArrayFields({ state }: { state: FormState }): View {
  return (
    <Panel title="Or arrays on a grid" hint="For a simulation, or any job whose sizes you know.">
      <div class="stack">
        <div class="fields">
          <TextField state={state} name="grid" hint="As in 512x512x512" />
          <ChoiceField state={state} name="fft" blank="None" options={FFT_OPTIONS} />
          <TextField state={state} name="halo" hint="Planes, over several cards" />
          <TextField state={state} name="localBytesPerThread" hint="A kernel's stack, as in 16KiB" />
          <TextField state={state} name="processes" hint="Each has all the arrays" />
          <ChoiceField state={state} name="api" blank="Best on each card" options={Object.entries(API_LABELS)} />
        </div>
        <LinesField
          state={state}
          name="array"
          rows={2}
          hint="One kind a line: “4 x float64” is shaped like the grid, “300MiB” is a plain size."
        />
      </div>
    </Panel>
  );
}

/** Saving sends this same form, so what is stored is always what is typed. */
function SaveButtons({ state: { form, mistakes }, hasAnswer }: { state: FormState; hasAnswer: boolean }): View | null {
  const c = useRequestContext<SiteEnv>();
  if (!c.var.admin) {
    if (!hasAnswer) return null;
    if (c.req.method === 'GET') return <SignInButton purpose="save it" />;
    // A job that is too long for an address has no page to come back to, so the sign-in page carries it.
    return (
      <button type="submit" formaction="/fit/save">
        Sign in to save it
      </button>
    );
  }
  return (
    <>
      <button type="submit" formaction="/fit/save">
        Save
      </button>
      {form.editing && (
        <button type="submit" formaction="/fit/save" name="copy" value="true">
          Save as a copy
        </button>
      )}
      {mistakes.name && (
        <label>
          <input type="checkbox" name="replace" value="true" /> Replace one of the same name
        </label>
      )}
    </>
  );
}

export function JobFormView({ state, hasAnswer }: { state: FormState; hasAnswer: boolean }): View {
  const { form } = state;
  const labels = labelChoices(useRequestContext<SiteEnv>().var.store);
  const hidden = {
    fileModel: form.fileModel,
    editing: form.editing,
    seen: form.seen,
    asFile: form.asFile,
    source: form.source?.[0],
  };
  return (
    <form method="post" action="/fit#answer" class="stack job-form no-print">
      <HiddenFields fields={hidden} />
      {!form.asFile && (
        <div class="columns">
          <ModelFields state={state} />
          <ArrayFields state={state} />
        </div>
      )}
      <Panel title={form.editing ? `Editing “${form.editing}”` : 'The job'}>
        <div class="stack">
          <div class="fields">
            <TextField state={state} name="name" hint="To save it under" />
            {!form.asFile && <TextField state={state} name="cards" hint="A number, or auto for the fewest" />}
            <TextField state={state} name="card" hint="As in H100, or 24 GB" />
            {labels.length > 0 && (
              <ChoiceField
                state={{ ...state, form: { ...form, label: form.label?.slice(0, 1) } }}
                name="label"
                blank="All"
                options={labels.map((label) => [label, label])}
              />
            )}
          </div>
          <fieldset class="assumed">
            <legend class="muted">For a card that nobody has measured, assume:</legend>
            <div class="fields">
              <SetupFields chosen={form} />
            </div>
          </fieldset>
          <LinesField
            state={state}
            name="job"
            rows={form.job ? 10 : 2}
            hint={
              form.asFile
                ? 'This job has more in it than the fields can show, so it is edited as a file.'
                : "Optional. Paste a model's config.json, which takes the fields above, or a workload file, which replaces them."
            }
          />
          <div class="actions">
            <button type="submit" class="primary">
              Check the fit
            </button>
            <SaveButtons state={state} hasAnswer={hasAnswer} />
            {Object.keys(form).length > 0 && <a href="/fit">Start again</a>}
          </div>
        </div>
      </Panel>
    </form>
  );
}
