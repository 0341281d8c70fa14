import type { CardReading, ListedDevice, Machine, Session } from '@tare/gpu';
import { type Api, type DeviceInfo, type DriverFault, messageOf } from '@tare/schema';
import type { ProbeOptions, ProbeRun } from '../contract.ts';
import type { ListingProcess } from './card-lease.ts';
import { DEFAULT_TIMEOUT_SECONDS, withDeadline } from './deadline.ts';
import { areAllIdle } from './occupancy.ts';
import { cardsToListAlone, pinOf } from './pins.ts';
import { findAgain, openAndLocate, twinsOf } from './proof.ts';
import { candidatesFor, isAnonymous, newDevice, type Target, withListing } from './targets.ts';
import { restrictingVariables, visibleCards } from './visibility.ts';

export interface DiscoveredTarget {
  target: Target;
  /** Given with the only GPU of a listing, whose process is then not started twice. */
  listingProcess?: ListingProcess;
}

/** One entry of an API's list. `pinned` is the card that the listing process was kept to. */
interface Entry extends Pick<Target, 'api' | 'listed' | 'listing'> {
  pinned?: CardReading;
}

/** Finds what each API reaches, and joins it with the monitors' cards: one card through three APIs is one device. */
export class Discovery {
  readonly skipped: ProbeRun['skipped'] = [];
  /** The visible cards that a monitor covers, as last read. */
  cards: CardReading[] = [];
  faults: DriverFault[] = [];
  private hidden: CardReading[] = [];
  private readonly known = new Map<string, DeviceInfo>();
  private readonly utilizationShares = new Map<string, number | null>();

  constructor(
    private readonly machine: Machine,
    private readonly options: ProbeOptions,
  ) {}

  get hasGpu(): boolean {
    return [...this.known.values()].some(({ kind }) => kind !== 'software');
  }

  isWanted({ id }: DeviceInfo): boolean {
    return (this.options.deviceIds?.includes(id) ?? true) && !this.options.skipDeviceIds?.includes(id);
  }

  /** `session` has booted by the time that the monitor has read. It loads the API only when asked to list. */
  async targetsOf(api: Api, session = this.machine.start(api)): Promise<DiscoveredTarget[]> {
    await this.readCards();
    const alone = cardsToListAlone(api, [...this.cards, ...this.hidden], this.faults);
    const seen = new Set<string>();
    const targets: Target[] = [];
    for (const card of alone.filter((one) => this.cards.includes(one) && this.isWanted(one.device))) {
      const pinnedSession = this.machine.start(api, pinOf(api, card) ?? {});
      targets.push(...(await this.targetsIn(pinnedSession, api, seen, card)));
      await pinnedSession.end();
    }
    // OpenCL may have other vendors' devices too.
    if (api !== 'cuda' || alone.length === 0) targets.push(...(await this.targetsIn(session, api, seen)));

    // The listing process has loaded the API on every card, which would count against the others as someone's memory.
    const gpus = targets.filter(({ device }) => device.kind !== 'software');
    const opener = gpus.length === 1 && alone.length === 0 ? gpus[0] : undefined;
    if (!opener) await session.end();
    return targets.map((target) =>
      target === opener ? { target, listingProcess: { session, before: target.card ?? undefined } } : { target },
    );
  }

  async readFaults(): Promise<DriverFault[]> {
    this.faults = (await this.machine.readFaults?.()) ?? [];
    return this.faults;
  }

  private async targetsIn(session: Session, api: Api, seen: Set<string>, pinned?: CardReading): Promise<Target[]> {
    const listing = await this.orSkip(api, [], () => session.list());
    const targets: Target[] = [];
    for (const listed of listing) {
      const target = await this.orSkip(api, null, () => this.place({ api, listed, listing, pinned }, seen));
      if (target) targets.push(target);
    }
    return targets;
  }

  private async readCards(): Promise<void> {
    const readings = await withDeadline(this.machine.readCards(), DEFAULT_TIMEOUT_SECONDS, this.options.signal);
    await this.readFaults();
    for (const reading of readings) {
      const { id } = reading.device;
      if (!this.known.has(id)) this.known.set(id, reading.device);
      // After our own first run the average shows our kernels, so only the first look counts.
      if (!this.utilizationShares.has(id)) this.utilizationShares.set(id, reading.utilizationShare);
      reading.utilizationShare = this.utilizationShares.get(id) ?? null;
    }
    this.cards = await visibleCards(this.machine, readings);
    this.hidden = readings.filter((reading) => !this.cards.includes(reading));
  }

  private async orSkip<Result>(api: Api, otherwise: Result, work: () => Promise<Result>): Promise<Result> {
    try {
      return await withDeadline(work(), this.options.timeoutSeconds, this.options.signal);
    } catch (error) {
      this.options.signal?.throwIfAborted();
      const reason = messageOf(error);
      if (!this.skipped.some((skip) => skip.api === api && skip.reason === reason)) this.skipped.push({ api, reason });
      return otherwise;
    }
  }

  private async place(entry: Entry, seen: Set<string>): Promise<Target | null> {
    const { api, listed, listing, pinned } = entry;
    const alike = candidatesFor(listed, [...this.known.values()], (id) => this.isHidden(id) || !!this.cardOf(id));
    // Two drivers can list one card, but two entries with no address are two cards.
    let candidates = alike.filter(({ id }) => !seen.has(id) || listed.pciAddress !== null || this.cardOf(id));
    if (pinned) {
      candidates = candidates.filter(({ id }) => id === pinned.device.id);
      // An entry that still has twins comes from a driver that ignores the pin.
      if (candidates.length === 0 || twinsOf(listed, listing).length > 1) return null;
    }
    const isOpenToUs = (device: DeviceInfo): boolean =>
      this.isWanted(device) && !this.isHidden(device.id) && !seen.has(device.id);
    if (candidates.length > 0 && !candidates.some(isOpenToUs)) return null;
    if (listed.obstacle) throw new Error(listed.obstacle);

    const match = candidates.length > 1 ? await this.tellApart(entry, candidates) : candidates[0];
    const device = withListing(match ?? newDevice(listed, alike.length), listed);
    this.known.set(device.id, device);
    const isOurs = isOpenToUs(device);
    seen.add(device.id);
    if (!isOurs) return null;

    const card = this.cardOf(device.id);
    const fault = this.faults.find(({ vendor }) => vendor === listed.vendor);
    if (!card) this.checkUnmonitored(listed, fault);
    // A name proves nothing beside a card that the monitor cannot name.
    const needsCounters = candidates.length > 1 || (card !== null && fault !== undefined && isAnonymous(listed));
    // Loading NVIDIA's driver takes a little of each card that it is shown, while those may be under measurement.
    const isPinned = pinned || api === 'cuda' || (device.vendor === 'nvidia' && !needsCounters);
    return {
      api,
      listed,
      listing,
      environment: (card && isPinned && pinOf(api, card)) || {},
      device: { ...device, driver: device.driver ?? listed.driver },
      card,
      lookalikes: needsCounters ? candidates.flatMap(({ id }) => (id !== device.id && this.cardOf(id)) || []) : null,
    };
  }

  private checkUnmonitored(listed: ListedDevice, fault: DriverFault | undefined): void {
    const { name, vendor, kind } = listed;
    if (kind === 'software' || this.machine.source === 'simulated') return;
    if (fault && !this.options.force) {
      throw new Error(`its ${name} may be in use, which a working monitor would show; --force probes it anyway`);
    }
    const [variable] = restrictingVariables(vendor);
    if (variable && isAnonymous(listed)) throw new Error(`no monitor can tell whether ${variable} allows its ${name}`);
  }

  private cardOf(deviceId: string): CardReading | null {
    return this.cards.find(({ device }) => device.id === deviceId) ?? null;
  }

  private isHidden(deviceId: string): boolean {
    return this.hidden.some(({ device }) => device.id === deviceId);
  }

  /** The API does not say which of several like cards it reaches. The one whose memory a context takes is it. */
  private async tellApart(entry: Entry, candidates: DeviceInfo[]): Promise<DeviceInfo> {
    const ambiguity = (cause: string): Error =>
      new Error(`its ${entry.listed.name} could be any of ${candidates.length} cards, and ${cause}`);
    const ids = candidates.map(({ id }) => id);
    if (ids.some((id) => this.isHidden(id))) throw ambiguity('some of them are not ours');
    const cards = ids.flatMap((id) => this.cardOf(id) ?? []);
    if (cards.length < ids.length) throw ambiguity('no monitor can tell which');
    if (!this.options.force && !(await areAllIdle(this.machine, cards))) throw ambiguity('not all are idle');

    const session = this.machine.start(entry.api);
    try {
      const { deviceId } = await openAndLocate(this.machine, await findAgain(session, entry), ids);
      const match = candidates.find(({ id }) => id === deviceId);
      if (!match) throw ambiguity("the cards' counters do not tell which");
      return match;
    } finally {
      await session.end();
    }
  }
}
