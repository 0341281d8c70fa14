import { Document, isMap, isNode, isScalar, isSeq, type Node, visit } from 'yaml';
import { InputError, messageOf } from '../errors.ts';
import { withoutCodeFences } from '../text.ts';
import { formatBytes, GiB, KiB, MiB } from '../units.ts';
import { asWorkloadInput, type CheckOptions, checkWorkload, type FieldPath, fieldName } from './check.ts';
import { modelOfFields } from './flat-fields.ts';
import { isModelConfig } from './model-config.ts';
import { refuseGroupedDigits } from './values.ts';
import type { Workload } from './workload.ts';
import { parseYaml, plainValueOf } from './yaml-document.ts';

export const MAX_WORKLOAD_BYTES = 128 * KiB;

export interface ParseOptions extends Pick<CheckOptions, 'readFile'> {
  /** The file's name, for messages. */
  source?: string;
  /** Where the file is or names a config.json: what the user has said of the model, without which it may be refused. */
  parameters?: string;
  precision?: string;
}

/** Where the deepest part of `path` that the document has begins. */
function offsetOf(document: Document, path: FieldPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start) && start.range) offset = start.range[0];
  }
  return offset;
}

/** Reads a workload file, YAML or JSON, or a Hugging Face config.json. An error names the field and its line. */
export function parseWorkload(saved: string, options: ParseOptions = {}): Workload {
  const { source = 'workload', readFile, parameters, precision } = options;
  if (saved.length > MAX_WORKLOAD_BYTES) {
    throw new InputError(`${source} is too large: a workload ends at ${formatBytes(MAX_WORKLOAD_BYTES)}`);
  }
  // Text copied from a web page has no-break spaces, which YAML takes for letters.
  const text = withoutCodeFences(saved).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  if (text.includes('\0')) throw new InputError(`${source} is not plain text. Save it as UTF-8.`);
  const { document, place } = parseYaml(text, source);
  const locate = (path: FieldPath): string => `${place(offsetOf(document, path))}, ${fieldName(path)}`;
  if (document.contents === null) throw new InputError(`${source} is empty. The least is: arrays: [{ size: 300MiB }]`);

  // Programs write JSON, and never group digits.
  const isJson = isMap(document.contents) && document.contents.flow;
  for (const path of isJson ? [] : [['grid'], ['fft', 'shape']]) {
    const node = document.getIn(path, true);
    const typed = isSeq(node) && node.flow && node.range ? text.slice(node.range[0], node.range[1]) : '';
    explainAt(locate(path), () => refuseGroupedDigits(typed));
  }
  const value = explainAt(source, () => plainValueOf(document));
  const given = modelOfFields({ parameters, precision });
  // A config has no line for what Tare makes of it.
  const locateInConfig = (path: FieldPath): string => (path.at(-1) === 'config' ? source : fieldName(path.slice(1)));
  return checkWorkload(asWorkloadInput(value, given), {
    locate: isModelConfig(value) ? locateInConfig : locate,
    readFile,
  });
}

function explainAt<Result>(place: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new InputError(`${place}: ${messageOf(error)}`);
  }
}

/** In the largest unit that keeps it exact. */
export function exactSize(bytes: number): string | number {
  const unit = Object.entries({ GiB, MiB, KiB }).find(([, unitBytes]) => bytes > 0 && bytes % unitBytes === 0);
  return unit ? `${bytes / unit[1]}${unit[0]}` : bytes;
}

/** Writes a workload file, with `notes` as comments at its top. */
export function formatWorkload(workload: Workload, notes: string[] = []): string {
  const { name, api, grid, arrays, fft, halo, model, localBytesPerThread, processes, cards } = workload;
  const sized = arrays.map((array) => (array.size === undefined ? array : { ...array, size: exactSize(array.size) }));
  const document = new Document<Node>(
    {
      name,
      api,
      grid,
      arrays: sized.length > 0 ? sized : undefined,
      fft,
      halo,
      model,
      localBytesPerThread: exactSize(localBytesPerThread) || undefined,
      processes,
      cards,
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Collection(_key, node, ancestors) {
      const isArrayList = isSeq(node) && node.items.some(isMap);
      const isLongModel = node === document.get('model') && Boolean(model?.architecture ?? model?.task);
      node.flow = ancestors.length > 1 && !isArrayList && !isLongModel;
    },
  });
  document.commentBefore = notes.map((note) => ` ${note.replace(/\p{Cc}/gu, ' ')}`).join('\n') || null;
  return document.toString({ lineWidth: 120 });
}
