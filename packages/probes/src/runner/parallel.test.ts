import { GiB } from '@tare/schema';
import { afterEach, expect, test, vi } from 'vitest';
import { limitsOf } from '../bench/limits.ts';
import { HostShare } from './host-share.ts';
import { parallelCardLimit } from './parallel.ts';

afterEach(() => vi.restoreAllMocks());

test.each([
  [1024, 64, 256],
  [12, 64, 4],
  [1024, 1, 4],
  [1, 64, 1],
])('%i GiB of free RAM and %i cores allow %i cards at a time', (gibibytes, cores, cardCount) => {
  expect(parallelCardLimit(gibibytes * GiB, cores)).toBe(cardCount);
});

test("eight cards together look past their ends by no more than a quarter of the host's RAM", () => {
  vi.spyOn(process, 'availableMemory').mockReturnValue(32 * GiB);
  const { ceilingBytes, holdBytes } = limitsOf({
    kind: 'discrete',
    roomBytes: 80 * GiB,
    mayDriveDisplay: false,
    budgetBytes: undefined,
    hostAvailableBytes: new HostShare(8).availableMemoryBytes(),
  });
  expect(8 * (ceilingBytes - holdBytes)).toBe(8 * GiB);
});
