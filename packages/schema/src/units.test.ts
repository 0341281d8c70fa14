import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatBytes, formatFlops, GiB, MiB, parseSize } from './units.ts';

test('a size reads the same in any letter case and spacing, with GB apart from GiB', () => {
  const units = fc.constantFrom(
    ['B', 1],
    ['kB', 1e3],
    ['KiB', 1024],
    ['MB', 1e6],
    ['MiB', MiB],
    ['GB', 1e9],
    ['GiB', GiB],
  );
  fc.assert(
    fc.property(
      fc.nat(1e6),
      units,
      fc.constantFrom('', ' ', '  '),
      fc.boolean(),
      (count, [unit, bytes], gap, shout) => {
        expect(parseSize(` ${count}${gap}${shout ? unit.toUpperCase() : unit.toLowerCase()} `)).toBe(count * bytes);
      },
    ),
  );
  expect(parseSize('1.5 GB')).toBe(1_500_000_000);
});

test.each([
  ['1,5 GB', 'comma'],
  ['2G', 'GiB'],
  ['1.5', 'whole number'],
  ['-1MiB', 'not a size'],
  ['', 'not a size'],
  ['99999999TiB', 'too large'],
])('%j is refused, with the cause', (text, cause) => {
  expect(() => parseSize(text)).toThrow(cause);
});

test('unknown is never shown as 0, and a small size never as 0 MiB', () => {
  expect([null, 0, 512, 65_536, 2.25 * MiB, 80_550 * MiB].map(formatBytes)).toEqual([
    'unknown',
    '0 MiB',
    '512 B',
    '64 KiB',
    '2.3 MiB',
    '80,550 MiB',
  ]);
});

test("a matrix unit's speed is in TFLOP/s", () => {
  expect([6.5e11, 6.5734e13, 7.504e14].map(formatFlops)).toEqual(['650 GFLOP/s', '65.7 TFLOP/s', '750 TFLOP/s']);
});
