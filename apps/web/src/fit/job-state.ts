import { isDeepStrictEqual } from 'node:util';
import {
  exactSize,
  findNamedModel,
  formatWorkload,
  goesWithTask,
  InputError,
  type LanguageModel,
  MODEL_RUN_FIELDS,
  parseWorkload,
  TASKS,
  type Workload,
  WorkloadError,
  workloadFromFields,
} from '@tare/schema';
import { isSameWorkload } from '@tare/store';
import type { FitQuery } from './query.ts';

/** What the Fit page's form holds. */
export interface JobForm extends FitQuery {
  /** A model that came from a file, as a workload's text, since no field can hold it. */
  fileModel?: string;
  /** The saved workload that the form was opened from. */
  editing?: string;
  /** When that workload was saved, as the form found it. */
  seen?: string;
  /** The job has more than the fields can say, so the form is its file alone. */
  asFile?: string;
}

function refuse(key: string, message: string): never {
  throw new WorkloadError([{ path: ['model', key], message }], () => key);
}

/** The form shows only the chosen task's options, and sends them all. */
function withoutHiddenOptions(form: JobForm): JobForm {
  const task = TASKS.find((name) => name === (form.task ?? 'infer'));
  const shown = Object.entries(form).filter(
    ([key, value]) => !task || key === 'split' || goesWithTask(task, key, value),
  );
  return Object.fromEntries(shown);
}

/** A mistake in a pasted file belongs to its box, whichever key it is at. */
export class FileError extends InputError {}

function parseFile({ job = '', parameters, precision }: JobForm): Workload {
  try {
    return parseWorkload(job, { source: 'The file', parameters, precision });
  } catch (error) {
    throw error instanceof InputError ? new FileError(error.message) : error;
  }
}

const isConfigText = (text: string): boolean => /^\s*\{/.test(text) && !/"(model|arrays)"\s*:/.test(text);

/** A pasted config.json takes the fields. A pasted workload replaces them. */
export function workloadOfForm(given: JobForm): Workload {
  const form = withoutHiddenOptions(given);
  const { job, fileModel, name, model, parameters } = form;
  if (job && isConfigText(job)) return workloadFromFields({ ...form, model: undefined }, { base: parseFile(form) });
  if (job) {
    const base = parseFile({ job });
    return workloadFromFields({ name: base.name && !form.asFile ? undefined : name }, { base });
  }
  if (model && parameters) refuse('parameters', 'a model from the list has its own count. Empty one of the two.');
  const base = fileModel && !model ? parseWorkload(fileModel) : undefined;
  if (!base && !model && !parameters && MODEL_RUN_FIELDS.some((field) => form[field])) {
    refuse('name', 'choose a model, give its parameters, or paste its config.json.');
  }
  return workloadFromFields(form, { base });
}

function modelFields(model: LanguageModel): JobForm {
  const identity = Object.entries(model).filter(
    ([key]) => key === 'precision' || !MODEL_RUN_FIELDS.some((field) => field === key),
  );
  const run = MODEL_RUN_FIELDS.flatMap((key) => (model[key] ? [[key, String(model[key])]] : []));
  const fields: JobForm = Object.fromEntries(run);
  const known = model.name && findNamedModel(model.name) && workloadFromFields({ model: model.name }).model;
  // Left empty, the precision follows the model when another is chosen.
  if (
    known &&
    isDeepStrictEqual(
      [known.parameters, known.architecture, known.weights],
      [model.parameters, model.architecture, model.weights],
    )
  ) {
    return {
      ...fields,
      model: known.name,
      precision: known.precision === model.precision ? undefined : model.precision,
    };
  }
  if (identity.length > 2) return { ...fields, fileModel: JSON.stringify({ model: Object.fromEntries(identity) }) };
  return {
    ...fields,
    parameters: model.parameters % 1e6 === 0 ? `${model.parameters / 1e9}B` : String(model.parameters),
  };
}

/** The form that gives this workload again: its fields where they can, and else its file. */
export function formOfWorkload(workload: Workload): JobForm {
  const { name, api, grid, arrays, fft, halo, model, localBytesPerThread, processes, cards } = workload;
  const form: JobForm = {
    name,
    api,
    grid: grid?.join('x'),
    array: arrays.map(
      ({ count, type, size = 0, onHostStack }) =>
        `${count} x ${type ?? exactSize(size)}${onHostStack ? ' on host stack' : ''}`,
    ),
    fft: fft?.type,
    halo: halo?.toString(),
    localBytesPerThread: localBytesPerThread > 0 ? String(exactSize(localBytesPerThread)) : undefined,
    processes: processes > 1 ? String(processes) : undefined,
    cards: cards?.toString(),
    ...(model && modelFields(model)),
  };
  try {
    if (isSameWorkload(workloadOfForm(form), workload)) return form;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return { name, asFile: 'true', job: formatWorkload({ ...workload, name: undefined }) };
}
