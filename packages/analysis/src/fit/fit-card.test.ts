import { GiB, MiB, parseWorkload } from '@tare/schema';
import { describe, expect, test } from 'vitest';
import { cardReport } from '../../../../test/support/workloads.ts';
import { mainResult } from '../report/mod.ts';
import { cardMemoryFromEstimate, cardMemoryFromReport, fitCard, workloadWarnings } from './mod.ts';

const fit = (yaml, changes = {}) => fitCard(parseWorkload(yaml), cardMemoryFromReport(cardReport(8 * GiB, changes)));
const termsOf = ({ terms }) => Object.fromEntries(terms.map(({ name, highBytes }) => [name, highBytes / MiB]));

describe('a measured card', () => {
  test('is filled to its last byte, and not one further', () => {
    expect(fit('arrays: [8GiB]')).toMatchObject({ verdict: 'tight', headroomBytes: 0, basis: 'measured' });
    expect(fit(`arrays: [4GiB, { size: ${4 * GiB + 1} }]`)).toMatchObject({
      verdict: 'no',
      limit: 'capacity',
      headroomBytes: -2 * MiB,
    });
    expect(fit('arrays: [7GiB]')).toMatchObject({ verdict: 'fits', limit: null, headroomBytes: GiB, advice: [] });
  });

  test('rounds large allocations up, and lets small ones share a block', () => {
    expect(termsOf(fit('arrays: [1000 x 3MiB]'))).toEqual({ arrays: 3000, rounding: 1000 });
    expect(termsOf(fit('arrays: [1000 x 512KiB]'))).toEqual({ arrays: 500 });
    expect(fit('arrays: [2100 x 3MiB]').advice).toEqual([expect.stringContaining('fewer allocations')]);
  });

  test('charges every process for its stack and plan, and all but the first for a context', () => {
    const job = 'grid: 256^3\narrays: [complex128]\nfft: complex128\nlocalBytesPerThread: 2KiB\nprocesses: 4';
    expect(termsOf(fit(job))).toEqual({ arrays: 1024, context: 1500, 'local-memory': 4 * 98, 'fft-workspace': 40 });
  });

  test.each([
    ['arrays: [2600MiB]\nprocesses: 3', 'context', 'Run at most 2'],
    ['arrays: [7GiB]\nlocalBytesPerThread: 16KiB', 'local-memory', 'smaller stack: 11 KiB'],
    ['arrays: [1MiB]\nlocalBytesPerThread: 600KiB', 'local-memory', 'CUDA launches no kernel'],
    ['grid: 7001^2\narrays: [8 x complex128]\nfft: complex128', 'fft-workspace', 'smoother FFT size: 7000 × 7000'],
  ])('names what tips %j, and what would help', (job, limit, advice) => {
    expect(fit(job)).toMatchObject({ verdict: 'no', limit });
    expect(fit(job).advice.join()).toContain(advice);
  });

  test('that caps one allocation asks for split buffers', () => {
    const capped = { memory: { largestAllocationBytes: 4 * GiB } };
    const answer = fit('arrays: [5GiB]', capped);
    expect(answer).toMatchObject({ verdict: 'no', limit: 'largest-allocation', headroomBytes: 3 * GiB });
    expect(answer.advice[0]).toContain('within 4,096 MiB');
    expect(fit('arrays: [{ size: 5GiB, split: true }]', capped).verdict).toBe('fits');
  });

  test('says when a job reaches into slow memory', () => {
    expect(fit('arrays: [7.5GiB]', { memory: { fullSpeedBytes: 7 * GiB } }).notes.join()).toContain('full speed');
  });

  test('gives the largest grid in the same proportions', () => {
    expect(fit('grid: 64^3\narrays: [float64]').largestGrid).toEqual([1024, 1024, 1024]);
    expect(fit('grid: [4, 1, 8]\narrays: [float32]').largestGrid).toEqual([32768, 1, 65536]);
    expect(fit('arrays: [1GiB]').largestGrid).toBeNull();
  });

  test('answers for a grid beyond what a number holds exactly', () => {
    const answer = fit(`grid: [${Array(3).fill(Number.MAX_SAFE_INTEGER)}]\narrays: [float64]\nfft: complex128`);
    expect(answer).toMatchObject({ verdict: 'no', limit: 'capacity' });
    expect(Number.isFinite(answer.headroomBytes)).toBe(true);
    expect(answer.largestGrid?.[0]).toBeGreaterThan(600);
  });
});

describe('what was not measured', () => {
  test('bounds an FFT cautiously, and says so', () => {
    const answer = fit('grid: 7919^2\narrays: [complex128]\nfft: complex128');
    expect(answer).toMatchObject({ verdict: 'unknown', limit: 'fft-workspace', needEstimated: true });
    expect(answer.notes.join()).toContain('cautious bound');
    expect(fit('grid: 7000^2\narrays: [complex128]\nfft: complex128').verdict).toBe('fits');
  });

  test("says that an FFT's bound is borrowed from cuFFT, where the API is not CUDA", () => {
    const notes = (api) => fit('grid: 100^3\narrays: [complex64]\nfft: complex64', { api }).notes.join();
    expect([notes('opencl'), notes('cuda')].map((text) => text.includes('cuFFT'))).toEqual([true, false]);
  });

  test.each([
    ['6GiB', 'fits'],
    ['7.5GiB', 'unknown'],
    ['8.1GiB', 'no'],
  ])('judges %s on a card estimated at 7 to 8 GiB as %s', (size, verdict) => {
    const range = { lowBytes: 7 * GiB, highBytes: 8 * GiB, contextBytes: { low: 0, high: 0 } };
    const cardMemory = cardMemoryFromEstimate({
      ...range,
      basis: 'estimated',
      api: 'cuda',
      from: 'assumptions',
      reasons: [],
    });
    expect(fitCard(parseWorkload(`arrays: [${size}]`), cardMemory)).toMatchObject({ verdict, basis: 'estimated' });
  });

  test('takes a run that stopped at its budget for a lower bound', () => {
    const budgeted = { memory: { usableBytes: GiB, largestAllocationBytes: GiB, limitedBy: 'budget' } };
    expect(['512MiB', '2GiB', '9GiB'].map((size) => fit(`arrays: [${size}]`, budgeted).verdict)).toEqual([
      'fits',
      'unknown',
      'no',
    ]);
  });

  test('is not sure of the margin that was left to a display', () => {
    const withDisplay = { memory: { displayMarginBytes: 512 * MiB } };
    const verdicts = ['8GiB', '8.4GiB', '8.6GiB'].map((size) => fit(`arrays: [${size}]`, withDisplay).verdict);
    expect(verdicts).toEqual(['tight', 'unknown', 'no']);
  });

  test('gives a range for small buffers where their packing is unknown', () => {
    const { terms } = fit('arrays: [100 x 512KiB, 3MiB]', { costs: { granularity: { stepBytes: 2 * MiB } } });
    expect(terms[1]).toEqual({ name: 'rounding', lowBytes: MiB, highBytes: 151 * MiB });
  });

  test('leaves headroom unknown where usable memory is', () => {
    expect(fit('arrays: [1GiB]', { memory: { usableBytes: null } })).toMatchObject({
      verdict: 'unknown',
      headroomBytes: null,
    });
  });

  test("puts a language model's weights and attention cache in a range around the plain sums", () => {
    const model = 'model: { parameters: 8B, contextLength: 8192, layers: 32, kvHeads: 8, headSize: 128 }';
    const { terms, verdict, advice } = fit(model);
    const [weights, cache] = terms;
    expect(weights.lowBytes).toBeLessThan(16e9);
    expect(weights.highBytes).toBeGreaterThan(16e9);
    expect(cache).toEqual({ name: 'model-cache', lowBytes: GiB, highBytes: GiB });
    expect([verdict, advice]).toEqual(['no', ['The job needs less data, more cards, or a card that gives more.']]);
    expect(fit('model: { parameters: 7B, contextLength: 1024 }').advice).toEqual([
      'It should fit with weights in int4.',
    ]);
  });
});

test('an FFT whose data is not among the arrays is warned of', () => {
  const warnings = (array) => workloadWarnings(parseWorkload(`grid: 512^3\narrays: [${array}]\nfft: complex128`));
  expect(warnings('float64')).toEqual([{ code: 'fft-data', message: expect.stringContaining('2,048 MiB') }]);
  expect(warnings('complex128')).toEqual([]);
});

test("a card is judged through its vendor's API, unless that hides much of it", () => {
  const preferred = (cuda, webgpu) =>
    mainResult(
      [
        { api: 'webgpu', usableBytes: webgpu },
        { api: 'cuda', usableBytes: cuda },
      ],
      (entry) => entry,
    )?.api;
  expect([preferred(99, 100), preferred(50, 100), preferred(null, 100)]).toEqual(['cuda', 'webgpu', 'webgpu']);
});
