import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyWorkload } from '../../../../test/support/workloads.ts';
import { InputError } from '../errors.ts';
import { KiB, MiB } from '../units.ts';
import { formatWorkload, MAX_WORKLOAD_BYTES, parseWorkload, workloadFromFields } from './mod.ts';

const FILE = `name: phase field
api: cuda
grid: [512, 512, 512]
arrays:
  - { type: float64, count: 4 }
  - { type: complex128, count: 2 }
  - { size: 300MiB }
fft: { type: complex128 }
localBytesPerThread: 16KiB
processes: 2
`;

const WORKLOAD = {
  name: 'phase field',
  api: 'cuda',
  grid: [512, 512, 512],
  arrays: [
    { type: 'float64', count: 4 },
    { type: 'complex128', count: 2 },
    { size: 300 * MiB, count: 1 },
  ],
  fft: { type: 'complex128' },
  localBytesPerThread: 16 * KiB,
  processes: 2,
};

describe('a workload file', () => {
  test.each([
    ['as documented', FILE],
    ['as JSON', JSON.stringify(WORKLOAD, null, '\t')],
    ['with a byte-order mark and CRLF', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
    ['with no-break spaces and bare CR', FILE.replaceAll(' ', '\u00a0').replaceAll('\n', '\r')],
    ['with the names that C has for the types', FILE.replace('float64', 'Double').replace('cuda', 'CUDA')],
    ['with the grid as a power', FILE.replace('[512, 512, 512]', '512³')],
    ['with the grid as a product', FILE.replace('[512, 512, 512]', '512 x 512 x 512')],
    ['with arrays in short', FILE.replace('{ type: float64, count: 4 }', '4 x float64')],
  ])('reads the same %s', (_, text) => {
    expect(parseWorkload(text)).toEqual(WORKLOAD);
  });

  test.each([
    ['processes', 'proceses', 'line 10, proceses: unknown key. Did you mean "processes"?'],
    ['count: 2', 'cuont: 2', 'line 6, arrays[1].cuont: unknown key. Did you mean "count"?'],
    ['float64', 'flaot64', 'line 5, arrays[0].type: "flaot64" is not an element type. Did you mean "float64"?'],
    ['300MiB', '300M', 'line 7, arrays[2].size: "300M" is not a size: say MiB'],
    ['count: 4', 'count: -4', 'line 5, arrays[0].count: "-4" is not a count'],
    ['[512, 512, 512]', '[512, 0, 512]', 'line 3, grid: "0" is not a count'],
    ['[512, 512, 512]', '[7,000, 7,000]', 'line 3, grid: "7,000" could be one side or two'],
    ['[512, 512, 512]', '[1e30]', 'line 3, grid: "1e+30" is too large'],
    ['grid: [512, 512, 512]', '', 'line 5, arrays[0]: an array with a type is shaped like the grid'],
    ['{ size: 300MiB }', '{ size: 1GiB, type: int8 }', 'line 7, arrays[2]: give either a type'],
    ['processes: 2', 'api: opencl', 'line 10: this key is given twice'],
    ['processes: 2', '__proto__: 2', 'line 10, __proto__: unknown key'],
  ])('names field, line and remedy when %s becomes %s', (from, to, message) => {
    expect(() => parseWorkload(FILE.replace(from, to), { source: 'job.yaml' })).toThrow(`job.yaml, ${message}`);
  });

  test('is refused when it is too large, or its aliases multiply', () => {
    expect(() => parseWorkload('#'.repeat(MAX_WORKLOAD_BYTES + 1))).toThrow(/too large/);
    const levels = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
    expect(() => parseWorkload(['a0: &a0 1', ...levels].join('\n'))).toThrow(InputError);
  });

  test('reads back as it was written', () => {
    fc.assert(
      fc.property(anyWorkload, fc.string(), (workload, note) => {
        expect(parseWorkload(formatWorkload(workload, [note]))).toEqual(workload);
        expect(parseWorkload(JSON.stringify(workload))).toEqual(workload);
      }),
    );
  });

  test('that is damaged anywhere is read or refused, and never crashes the reader', () => {
    fc.assert(
      fc.property(fc.nat(FILE.length), fc.nat(12), fc.string({ maxLength: 6 }), (at, length, text) => {
        try {
          parseWorkload(FILE.slice(0, at) + text + FILE.slice(at + length));
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
        }
      }),
      { numRuns: 500 },
    );
  });
});

describe('flags and form fields', () => {
  test('give the same workload as a file', () => {
    const fields = { name: 'phase field', api: 'cuda', grid: '512^3', fft: 'complex128', processes: '2', batch: '' };
    const array = ['4 x float64', '2×complex128', '', '300MiB'];
    expect(workloadFromFields({ ...fields, array, localBytesPerThread: '16kib' })).toEqual(WORKLOAD);
  });

  test('amend a file, and are named by their labels', () => {
    const base = parseWorkload(FILE);
    expect(workloadFromFields({ grid: '96x96' }, { base })).toEqual({ ...WORKLOAD, grid: [96, 96] });
    expect(() => workloadFromFields({ processes: 'two' }, { base, label: (field) => `--${field}` })).toThrow(
      '--processes: "two" is not a count',
    );
  });
});

describe("a model's config.json", () => {
  const grouped = { hidden_size: 4096, num_hidden_layers: 32, num_attention_heads: 32, num_key_value_heads: 8 };
  const untied = { ...grouped, intermediate_size: 14336, tie_word_embeddings: false };

  test.each([
    ['Llama 3 8B', { ...untied, model_type: 'llama', vocab_size: 128256 }, 8.03e9],
    ['Mixtral 8x7B', { ...untied, model_type: 'mixtral', vocab_size: 32000, num_local_experts: 8 }, 46.7e9],
    ['GPT-2', { model_type: 'gpt2', n_embd: 768, n_layer: 12, n_head: 12, vocab_size: 50257 }, 124e6],
  ])('gives the published size of %s within 0.5%', (_, config, parameters) => {
    expect((parseWorkload(JSON.stringify(config)).model?.parameters ?? 0) / parameters).toBeCloseTo(1, 2);
  });

  test('is read from beside the workload, whose own figures come first', () => {
    const readFile = () => JSON.stringify({ ...untied, vocab_size: 32000, torch_dtype: 'bfloat16' });
    const { model } = parseWorkload('model: { config: config.json, precision: int4, batch: 8 }', { readFile });
    expect(model).toMatchObject({ precision: 'int4', batch: 8, layers: 32, kvHeads: 8, headSize: 128 });
  });

  test('is never read from a path that a form names', () => {
    expect(() => workloadFromFields({ config: 'config.json' })).toThrow(/no file is read/);
  });

  test('of something else is refused', () => {
    expect(() => parseWorkload('{"model_type": "resnet"}')).toThrow(
      /has not checked its count of the architecture "resnet"/,
    );
  });
});

test('a workload is read from between the fences that a chat puts around it', () => {
  expect(parseWorkload('```yaml\narrays: [1KiB]\n```\n').arrays).toEqual([{ size: 1024, count: 1 }]);
});
