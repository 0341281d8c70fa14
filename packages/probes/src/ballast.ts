import { setTimeout as delay } from 'node:timers/promises';
import { formatBytes, GiB, MiB, roundDown } from '@tare/schema';
import type { Bench } from './bench/bench.ts';
import type { RehearsalOptions } from './contract.ts';
import { withIdleCard } from './idle-card.ts';
import { Skip } from './skip.ts';

/** CUDA rounds an allocation up to this. */
const STEP_BYTES = 2 * MiB;
const PIECE_BYTES = 4 * GiB;
/** Page tables come out of the card too, so the last of the ballast is measured out apart. */
const LAST_PIECE_BYTES = 64 * MiB;
const TOLERANCE_BYTES = 16 * MiB;
/** How long a driver is given to take back the memory of a job that has ended. */
const RELEASE_MS = 5000;

/** Memory that is held only so that a job cannot have it. It is in a child that dies with this process. */
export class Ballast {
  /** The most usable memory that can be left: the ballast's own context is on the card too. */
  readonly mostUsableBytes: number;

  constructor(
    private readonly bench: Bench,
    /** What the job's own context will take, before it can allocate anything. */
    readonly contextBytes: number,
    private readonly emptyFreeBytes: number,
  ) {
    this.mostUsableBytes = emptyFreeBytes - contextBytes;
  }

  /** Rejects if the ballast's process has ended. */
  async freeBytes(): Promise<number> {
    const freeBytes = await this.bench.freeBytes();
    if (freeBytes === null) throw new Skip("no counter shows this card's memory");
    return freeBytes;
  }

  release(): Promise<void> {
    return this.bench.memory.freeAll();
  }

  /** Ballast is never added beside another's work, which may be what an earlier run left behind. */
  private async awaitEmptyCard(): Promise<void> {
    const deadlineMs = performance.now() + RELEASE_MS;
    while ((await this.freeBytes()) < this.emptyFreeBytes - TOLERANCE_BYTES) {
      if (performance.now() > deadlineMs) throw new Skip('another process now holds memory on the card');
      await delay(50);
    }
  }

  /** Leaves a job this much beyond its bare context, and gives what was really left. */
  async leave(usableBytes: number): Promise<number> {
    const { memory, limits, isContended } = this.bench;
    if (usableBytes > this.mostUsableBytes) {
      throw new Skip(
        `it can leave a job ${formatBytes(this.mostUsableBytes)} at most, and a trial needs a larger card than the one that it stands for`,
      );
    }
    if (this.mostUsableBytes - usableBytes > limits.holdBytes)
      throw new Skip('so much ballast would starve its display');
    await this.release();
    if (!isContended) await this.awaitEmptyCard();
    for (;;) {
      const excessBytes = (await this.freeBytes()) - this.contextBytes - usableBytes;
      if (excessBytes < STEP_BYTES) return usableBytes + excessBytes;
      const wantedBytes = excessBytes > 2 * LAST_PIECE_BYTES ? excessBytes - LAST_PIECE_BYTES : excessBytes;
      const bytes = roundDown(Math.min(PIECE_BYTES, wantedBytes), STEP_BYTES);
      if (!(await memory.reserve(bytes))) throw new Skip(`the driver refused ${formatBytes(bytes)} of ballast`);
    }
  }
}

/**
 * Lends `work` ballast on an idle CUDA card, and frees it afterwards. Another process's coming ends the work until it
 * calls `startingJob`: from then on only the caller can tell its job from a stranger's.
 */
export function withBallast<Result>(
  options: Omit<RehearsalOptions, 'api'>,
  work: (ballast: Ballast, startingJob: () => void) => Promise<Result>,
): Promise<Result> {
  return withIdleCard({ ...options, api: 'cuda' }, async (card) => {
    const bench = await card.openBench();
    const freeBytes = await bench.freeBytes();
    if (bench.contextBytes === null || freeBytes === null)
      throw new Skip('no monitor shows what a context takes of it');
    return work(new Ballast(bench, bench.contextBytes, freeBytes), card.stopWatching);
  });
}
