import type { CardReading, Device, Machine, Session } from '@tare/gpu';
import { MiB } from '@tare/schema';
import type { Bench } from '../bench/bench.ts';
import { limitsOf } from '../bench/limits.ts';
import { DeviceMemory } from '../bench/memory.ts';
import type { Occupancy, ProbeOptions } from '../contract.ts';
import { Skip } from '../skip.ts';
import { lockCard } from './card-lock.ts';
import { DEFAULT_TIMEOUT_SECONDS, withDeadline } from './deadline.ts';
import { HostShare } from './host-share.ts';
import { areAllIdle, occupancyOf } from './occupancy.ts';
import { IntrusionError, ProcessWatcher } from './process-watcher.ts';
import { findAgain, openAndLocate } from './proof.ts';
import { physicalCardOf, type Target } from './targets.ts';

/** What kernels and a driver's caches may keep between two probes. */
const RESIDUE_BYTES = 256 * MiB;
/** With no monitor, more than this missing from the API's own counter is someone else's. */
const MAX_CONTEXT_BYTES = 1536 * MiB;
const UNSEEN = 'a process that cannot be seen from here';

/** The process that listed the device, with the card as it was before that process loaded the API. */
export interface ListingProcess {
  session: Session;
  before: CardReading | undefined;
}

/** The use of one card through one API: holds its lock, watches for others, and owns every process on it. */
export class CardLease {
  private readonly sessions: Session[] = [];
  private readonly intrusion = new AbortController();
  private readonly watcher: ProcessWatcher | null;
  /** Aborts at the caller's signal, at an intruder, and when the lease ends. */
  readonly stopSignal: AbortSignal;
  private isWatching = true;
  private usedWhenOpenBytes: number | null = null;

  private constructor(
    private readonly machine: Machine,
    private readonly target: Target,
    private readonly options: ProbeOptions,
    /** The card before we touched it. Null where no monitor covers it. */
    readonly card: CardReading | null,
    readonly occupancy: Occupancy,
    private readonly unlock: (() => void) | null,
    /** Processes that have not opened the card. */
    private readonly unusedSessions: Session[],
  ) {
    this.stopSignal = AbortSignal.any([this.intrusion.signal, ...(options.signal ? [options.signal] : [])]);
    this.watcher = card && new ProcessWatcher(() => machine.readUsage(card.device.id), card);
  }

  static async acquire(
    machine: Machine,
    target: Target,
    options: ProbeOptions,
    listingProcess?: ListingProcess,
  ): Promise<CardLease> {
    const { id, kind } = target.device;
    const needsLock = machine.source === 'measured' && kind !== 'software';
    const waitSeconds = options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
    const unlock = needsLock ? await lockCard(physicalCardOf(target.device), waitSeconds, options.signal) : () => {};
    try {
      const now = target.card && { ...target.card, ...(await machine.readUsage(id)) };
      // Loading an API takes a little of the card already, which belongs to the context and not to other processes.
      const isQuiet =
        now &&
        listingProcess?.before &&
        [now, listingProcess.before].every((reading) => occupancyOf(reading) === 'idle');
      const card = isQuiet && listingProcess.before ? listingProcess.before : now;
      const occupancy = !unlock ? 'busy' : card ? occupancyOf(card) : 'unknown';
      return new CardLease(
        machine,
        target,
        options,
        card,
        occupancy,
        unlock,
        listingProcess ? [listingProcess.session] : [],
      );
    } catch (error) {
      unlock?.();
      throw error;
    }
  }

  /** Why the card must be left alone, if it must. */
  get obstacle(): string | null {
    if (this.options.force) return null;
    if (!this.unlock) return 'another Tare is probing this card';
    if (this.occupancy === 'busy') return 'the card is busy; --force probes it anyway';
    if (this.card?.fault) return this.card.fault.message;
    const couldBeInUse = this.machine.source === 'measured' && this.target.device.kind !== 'software';
    const mustKnow = this.options.requireKnownIdle && couldBeInUse && this.occupancy === 'unknown';
    return mustKnow ? 'no monitor can tell whether the card is idle; --assume-idle probes it anyway' : null;
  }

  /** Rejects at the deadline, the caller's signal or an intruder. The work then has to be ended with `release`. */
  guard<Result>(work: Promise<Result>, timeoutSeconds = this.options.timeoutSeconds): Promise<Result> {
    return withDeadline(work, timeoutSeconds, this.stopSignal);
  }

  /** Opens the device in a process of its own, with its card and its kernels proven. */
  async openContext(session = this.startSession()): Promise<DeviceMemory> {
    const memory = new DeviceMemory(await this.openProven(session), this.machine.source === 'measured');
    await memory.proveKernels();
    if (this.isWatching) await this.watcher?.confirmOpened(session.pid);
    return memory;
  }

  /** Has this many processes ready. They load the API only when they are used. */
  bootProcesses(count: number): void {
    const { api, environment } = this.target;
    while (this.unusedSessions.length < count) this.unusedSessions.push(this.machine.start(api, environment));
  }

  stopWatching(): void {
    this.isWatching = false;
    this.watcher?.stop();
  }

  private async openProven(session: Session): Promise<Device> {
    const { machine, target, options } = this;
    const open = await findAgain(session, target);
    if (!target.lookalikes) return open();
    if (!options.force && !(await areAllIdle(machine, target.lookalikes))) {
      throw new Skip('this API might open a like card instead, and one of those is busy');
    }
    const ids = [target, ...target.lookalikes].map(({ device }) => device.id);
    const { device, deviceId } = await openAndLocate(machine, open, ids);
    if (deviceId !== target.device.id)
      throw new Skip("the cards' counters do not prove that this API opened this card");
    return device;
  }

  private startSession(): Session {
    this.intrusion.signal.throwIfAborted();
    const { api, environment } = this.target;
    const session = this.unusedSessions.shift() ?? this.machine.start(api, environment);
    this.watcher?.addOwn(session.pid);
    if (this.sessions.push(session) === 1) {
      this.watcher?.watch().catch((error) => this.isWatching && this.intrusion.abort(error));
    }
    return session;
  }

  async openBench(report: Bench['report'], host = new HostShare()): Promise<Bench> {
    const { card, machine, target } = this;
    const memory = await this.openContext();
    const { device } = memory;
    const usedBytes = async (): Promise<number | null> => card && (await machine.readUsage(card.device.id)).usedBytes;
    const freeBytes = async (): Promise<number | null> => {
      if (device.freeBytes) return device.freeBytes();
      const used = await usedBytes();
      return used === null || !card?.totalBytes
        ? null
        : Math.max(0, card.totalBytes - (card.reservedBytes ?? 0) - used);
    };
    this.usedWhenOpenBytes = await usedBytes();
    const beforeBytes = card?.usedBytes ?? null;
    const { kind, display, watchdog } = target.device;
    const roomBytes = (await freeBytes()) ?? target.listed.visibleBytes;
    const goneBytes = (target.listed.visibleBytes ?? 0) - (roomBytes ?? 0);
    if (beforeBytes === null && kind === 'discrete' && goneBytes > MAX_CONTEXT_BYTES && !this.options.force)
      throw new IntrusionError(UNSEEN);
    const limits = limitsOf({
      kind,
      roomBytes,
      mayDriveDisplay: kind !== 'software' && Boolean(display || watchdog || (!card && watchdog === null)),
      budgetBytes: this.options.budgetBytes,
      isUnattended: Boolean(this.options.unattended) && machine.source === 'measured',
      hostAvailableBytes: host.availableMemoryBytes(),
    });
    return {
      device,
      memory,
      limits,
      report,
      contextBytes:
        this.usedWhenOpenBytes === null || beforeBytes === null
          ? null
          : Math.max(0, this.usedWhenOpenBytes - beforeBytes),
      isContended: this.occupancy === 'busy',
      includesProbe: (name) => this.options.only?.includes(name) ?? true,
      freeBytes,
      readConditions: async () => card && machine.readConditions(card.device.id),
      startProcess: async () => {
        const session = this.startSession();
        await session.list();
        return () => this.openContext(session);
      },
    };
  }

  /** After a probe has freed its buffers: ends its extra processes, and throws if the card is no longer ours alone. */
  async cleanUpAfterProbe(): Promise<void> {
    const extras = this.sessions.splice(1);
    await this.endSessions(extras);
    await this.watcher?.check();
    const isBlind = this.watcher?.seesProcesses === false;
    if (this.usedWhenOpenBytes === null || this.occupancy === 'busy' || !(isBlind || extras.length > 0)) return;
    const hasSettled = await this.watcher?.settlesTo(this.usedWhenOpenBytes + RESIDUE_BYTES);
    if (!hasSettled && isBlind) throw new IntrusionError(UNSEEN);
  }

  /** Frees everything at once, and waits until the next lease would not take our memory for a job's. */
  async release(): Promise<void> {
    const wasOpen = this.sessions.length > 0;
    const wasDisturbed = this.intrusion.signal.aborted || this.options.signal?.aborted || this.occupancy === 'busy';
    this.stopWatching();
    this.intrusion.abort(new Error('the lease has ended'));
    try {
      await this.endSessions([...this.sessions, ...this.unusedSessions]);
      if (wasOpen && !wasDisturbed && this.card) await this.watcher?.settlesTo((this.card.usedBytes ?? 0) + MiB);
    } finally {
      this.unlock?.();
    }
  }

  private async endSessions(sessions: Session[]): Promise<void> {
    await Promise.all(sessions.map((session) => session.end()));
    for (const { pid } of sessions) this.watcher?.removeOwn(pid);
  }
}
