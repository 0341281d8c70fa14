import { existsSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { readPlainText, readReports, within } from '@tare/importers';
import {
  findNamedModel,
  InputError,
  modelOfFields,
  parseWorkload,
  type Report,
  WORKLOAD_FIELDS,
  type Workload,
  type WorkloadFields,
  workloadFromFields,
  workloadWithModel,
} from '@tare/schema';
import { readInputFile } from '../catalog/read-file.ts';

function readText(path: string): string {
  return within(path, () => readPlainText(readInputFile(path).bytes));
}

function readJobFile(path: string, { parameters, precision }: WorkloadFields): Workload {
  const readFile = (name: string): string => readText(resolve(dirname(path), name));
  return parseWorkload(readText(path), { source: path, readFile, parameters, precision });
}

const flagOf = (field: string): string => `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** `base` with the model of a weights file, a folder or a Hub id. Null for any other source. */
async function withWeights(source: string, flags: WorkloadFields, base?: Workload): Promise<Workload | null> {
  // Loaded only now: most jobs are workload files, which need none of it.
  if (/\.(ya?ml|json)$/i.test(source) && !source.endsWith('.index.json')) return null;
  const { isWeightsSource, readWeights } = await import('@tare/weights');
  if (!isWeightsSource(source)) return null;
  const given = modelOfFields({ parameters: flags.parameters, precision: flags.precision });
  return workloadWithModel(await readWeights(source, { given }), source, base);
}

/** A workload file, a config.json, weights, or the name of a model. */
export async function readJobSource(source: string, flags: WorkloadFields): Promise<Workload> {
  const weighed = await withWeights(source, flags);
  if (weighed) return weighed;
  const isName =
    !existsSync(source) &&
    (findNamedModel(source) || (/\d ?b\b/i.test(source) && !/^\.[a-z]+$/i.test(extname(source))));
  return isName ? workloadFromFields({ model: source }, { label: () => 'the job' }) : readJobFile(source, flags);
}

/** The job that the flags describe, or `base` as they amend it. */
export async function readJobFlags(flags: WorkloadFields, base: Workload | undefined): Promise<Workload> {
  if (!base && WORKLOAD_FIELDS.every((field) => flags[field] === undefined)) {
    throw new InputError(
      "name a workload file or a model, or describe the job, as in --model 'Llama 3.1 8B' or --grid 512^3 --array '4 x float64'",
    );
  }
  const options = { base, label: flagOf, readFile: readText };
  const { model, ...rest } = flags;
  if (model?.endsWith('config.json')) return workloadFromFields({ ...rest, config: model }, options);
  const weighed = model && (await withWeights(model, flags, base));
  return weighed ? workloadFromFields(rest, { ...options, base: weighed }) : workloadFromFields(flags, options);
}

export function readReportFile(path: string): Report[] {
  return within(path, () => {
    const { bytes, savedAt } = readInputFile(path);
    const { reports } = readReports(bytes, savedAt);
    if (reports.length === 0) throw new InputError('it holds no report');
    return reports;
  });
}
