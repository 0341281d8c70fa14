import { Semaphore } from 'async-mutex';

/** How the cards that are measured at one time share their host: its RAM in equal parts, and its buses in turn. */
export class HostShare {
  private readonly slots: Semaphore;

  constructor(private readonly cardCount = 1) {
    this.slots = new Semaphore(cardCount);
  }

  /** What one card may count on, so that the limits on the host's RAM hold for all of them together. */
  availableMemoryBytes(): number {
    return Math.floor(process.availableMemory() / this.cardCount);
  }

  runBesideOthers<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.slots.runExclusive(work);
  }

  /** Waits for the other cards' probes that are under way, and holds back their next ones. */
  runAlone<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.slots.runExclusive(work, this.cardCount);
  }
}
