import { Session } from 'node:inspector/promises';
import { expect, test } from 'vitest';
import { parseWorkload } from './yaml.ts';

const repeat = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join('');

/** V8 counts the calls of functions, which measures work without a clock. */
async function callsDuring(work: () => void): Promise<number> {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true });
  work();
  const { result } = await session.post('Profiler.takePreciseCoverage');
  await session.post('Profiler.stopPreciseCoverage');
  session.disconnect();
  return result.flatMap(({ functions }) => functions).reduce((sum, { ranges }) => sum + (ranges[0]?.count ?? 0), 0);
}

test('four times as many unknown keys are refused with about four times the work', async () => {
  const callsFor = (keys: number) => {
    const text = repeat(keys, (n) => `key${n}: 1\n`);
    return callsDuring(() => expect(() => parseWorkload(text)).toThrow('line 1, key0: unknown key'));
  };
  const ratio = (await callsFor(4000)) / (await callsFor(1000));
  expect(ratio).toBeGreaterThan(3);
  expect(ratio).toBeLessThan(5);
});

test.each([
  ['a repeated key', 'arrays:\n  - size: 1GiB\n    size: 2GiB', 'line 3: this key is given twice'],
  ['a long value', `arrays: [{ size: "${'1'.repeat(201)}" }]`, 'arrays[0].size: this is too long: the limit is 200'],
  ['too many arrays, before any is read', `arrays: [${'{ z },'.repeat(1001)}]`, 'arrays: the limit is 1000 entries'],
  ['too many anchors', `arrays: [${repeat(2001, (n) => `&a${n} 1,`)}]`, 'the limit is 2,000 anchors'],
  [
    'aliases that multiply',
    `cards: [&a0 [], ${repeat(40, (n) => `&a${n + 1} [*a${n}, *a${n}],`)}]`,
    'its aliases stand for',
  ],
  ['an alias of itself', 'cards: &a [*a]', 'its aliases stand for'],
  ['endless nesting', '['.repeat(20_000), 'nested too deeply'],
])('%s is refused', (_case, text, message) => {
  expect(() => parseWorkload(text)).toThrow(message);
});

test('an alias is still read', () => {
  expect(parseWorkload('grid: &g [8, 8]\narrays: [float32]\nfft: { type: complex64, shape: *g }').fft?.shape).toEqual([
    8, 8,
  ]);
});
