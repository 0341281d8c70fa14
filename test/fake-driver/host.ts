// A made-up NVIDIA host, which Tare reaches through its real bindings. src/state.h describes the files.
// To add a fact: name it in `Unit` or `HostFacts`, and read it in a call of src/nvml.c or src/cuda-*.c.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GiB, MiB, type Report } from '@tare/schema';
import { runTare, scratchDir } from '../support/tare.ts';
import { buildDriver } from './src/build.ts';

/** A card, or a MIG slice of the card whose index is `parent`. NVML does not support a fact that is left out. */
export interface Unit {
  name?: string;
  parent?: number;
  totalBytes?: number;
  reservedBytes?: number;
  /** Shown as used with no process on it. */
  idleBytes?: number;
  contextBytes?: number;
  bytesPerSecond?: number;
  /** CUDA counts the highest first. */
  speedRank?: number;
  pciDomain?: number;
  migEnabled?: boolean;
  display?: boolean;
  unified?: boolean;
  ecc?: boolean;
  temperatureCelsius?: number;
  utilizationPercent?: number;
  powerMilliwatts?: number;
  /** nvmlClocksThrottleReasons. */
  throttleBits?: number;
  correctedErrors?: number;
  uncorrectableErrors?: number;
  lifetimeUncorrectableErrors?: number;
  /** For uncorrectable errors. The two flags are given only with it. */
  remappedRows?: number;
  rowRemapPending?: boolean;
  rowRemapFailed?: boolean;
  singleBitRetiredPages?: number;
  doubleBitRetiredPages?: number;
  pageRetirementPending?: boolean;
  /** NVML's answer to every call on the card. */
  nvmlStatus?: number;
  cudaLost?: boolean;
  /** The device's timer shows this many times too little. */
  timerDivisor?: number;
  /** How long the driver takes. What is left out takes no time. */
  contextMicroseconds?: number;
  allocationMicrosecondsPerGiB?: number;
  pinnedBytesPerSecond?: number;
  pageableBytesPerSecond?: number;
  /** A kernel does not end while this is set. */
  paused?: boolean;
}

export interface HostFacts {
  nvmlInitStatus?: number;
  cudaInitStatus?: number;
  cudaInitMicroseconds?: number;
  /** Only where CUDA_VISIBLE_DEVICES is not set, as beside a card that has failed. */
  cudaInitStatusUnpinned?: number;
  /** A container is shown the host's process ids, or one id for all. */
  pidOffset?: number;
  onePid?: number;
  /** Both as in WSL2. */
  hidesComputeProcesses?: boolean;
  hidesProcessBytes?: boolean;
}

export interface DriverEvent {
  what: 'opened' | 'granted' | 'refused' | 'read' | 'transfer-began' | 'transfer-ended';
  program: string;
  pid: number;
  unit: number;
  /** What the unit had free afterwards. */
  freeBytes: number;
}

const UNIT = {
  name: 'NVIDIA Test',
  parent: -1,
  totalBytes: 16 * GiB,
  reservedBytes: 256 * MiB,
  idleBytes: 0,
  contextBytes: 300 * MiB,
  bytesPerSecond: 4e12,
};
const GPU_IS_LOST = 15;

export const cards = (count: number, card: Unit = {}): Unit[] => Array.from({ length: count }, () => card);

/** A card in MIG mode and its slices, to stand first in a host. */
export const migCard = (count: number, slice: Unit = {}): Unit[] => [
  { migEnabled: true },
  ...cards(count, { parent: 0, name: 'NVIDIA Test MIG 1g.4gb', totalBytes: 4 * GiB, reservedBytes: 0, ...slice }),
];

export class FakeHost {
  readonly folder = scratchDir();
  /** Each unit's id, which no other host shares, since Tare locks a card across the whole machine. */
  readonly ids: string[] = [];
  /** Shows a process these drivers and no real one. */
  readonly env: NodeJS.ProcessEnv;
  /** The program of src/job.c. */
  readonly jobProgram: string;
  private readonly units: (typeof UNIT)[];
  private lastResidentPid = 2 ** 22;

  /** `branch` is the driver's: 440 lacks MIG and the `_v2` process lists, and 460 a slice's own UUID. */
  constructor(units: Unit[], { branch = 580, ...facts }: HostFacts & { branch?: number } = {}) {
    const driver = buildDriver(branch);
    this.jobProgram = join(driver, 'job');
    this.env = {
      TARE_FAKE_HOST: this.folder,
      TARE_SYSFS: join(this.folder, 'sys'),
      LD_LIBRARY_PATH: driver,
      CUDA_VISIBLE_DEVICES: undefined,
      OCL_ICD_VENDORS: scratchDir(),
      VK_ICD_FILENAMES: join(this.folder, 'none.json'),
    };
    this.units = units.map((unit) => ({ ...UNIT, ...unit }));
    this.setHost({ ...facts, unitCount: units.length });
    for (const [index, unit] of this.units.entries()) {
      mkdirSync(join(this.folder, `units/${index}/processes`), { recursive: true });
      const migPath = unit.parent < 0 ? undefined : this.migPath(index);
      const uuid = migPath && branch < 470 ? migPath : `${migPath ? 'MIG' : 'GPU'}-${randomUUID()}`;
      this.ids.push(uuid);
      this.set(index, { ...unit, uuid, migPath, pciBus: migPath ? undefined : index + 1 });
    }
  }

  /** Changes facts of a unit, also while Tare runs. */
  set(unit: number, facts: Unit & Record<string, unknown>) {
    this.write(`units/${unit}`, facts);
  }

  setHost(facts: HostFacts & Record<string, unknown>) {
    this.write('.', facts);
  }

  /** The card falls off the bus. */
  lose(unit: number) {
    this.set(unit, { nvmlStatus: GPU_IS_LOST, cudaLost: true });
  }

  /** Only a monitor that is listening hears of it. */
  raiseXid(unit: number, xid: number) {
    appendFileSync(join(this.folder, 'xids'), `${unit} ${xid}\n`);
  }

  migPath(slice: number) {
    const { parent } = this.units[slice];
    return `MIG-${this.ids[parent]}/${slice - parent}/0`;
  }

  /** A program that is only described: in the compute list, the graphics list or both. Gives its id. */
  addProcess(unit: number, bytes: number, kinds: 'c' | 'g' | 'cg' = 'c', pid = ++this.lastResidentPid) {
    this.write(`units/${unit}/processes`, { [pid]: `${bytes} ${kinds}` });
    return pid;
  }

  /** A real process, which holds a context and this much until `stop`, or until the tests end. */
  async startJob(unit: number, bytes: number, jobEnv: NodeJS.ProcessEnv = {}) {
    const env = { ...process.env, ...this.env, ...jobEnv, CUDA_VISIBLE_DEVICES: this.ids[unit] };
    const child = spawn(this.jobProgram, [`${bytes}`], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    const closed = once(child, 'close');
    const isHeld = String(await once(child.stdout, 'data')).startsWith('held');
    const stop = async () => {
      child.stdin.destroy();
      await closed;
    };
    return { pid: child.pid, isHeld, stop };
  }

  tare(args: string[], env: NodeJS.ProcessEnv = {}) {
    return runTare(args, { ...this.env, ...env });
  }

  /** `tare probe` through CUDA. `usable` has what each unit was found to give, or null. */
  async probe(only = 'capacity', env: NodeJS.ProcessEnv = {}, ...flags: string[]) {
    const run = await this.tare(['probe', '--json', '--api', 'cuda', '--only', only, ...flags], env);
    const reports: Report[] = JSON.parse(run.stdout || '[]');
    const reportOf = (unit: number) => reports.find(({ device }) => device.id === this.ids[unit]);
    return { ...run, reports, reportOf, usable: this.ids.map((_, unit) => reportOf(unit)?.memory.usableBytes ?? null) };
  }

  /** What a program can have of the unit when it is idle. */
  usableBytes(unit: number) {
    const { totalBytes, reservedBytes, idleBytes, contextBytes } = this.units[unit];
    return totalBytes - reservedBytes - idleBytes - contextBytes;
  }

  /** What the drivers saw Tare do, in order. */
  events(what?: DriverEvent['what']): DriverEvent[] {
    const file = join(this.folder, 'events');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line)).filter((one) => one.program !== 'job' && (!what || one.what === what));
  }

  /** The units on which Tare has had a context. */
  opened() {
    return [...new Set(this.events('opened').map(({ unit }) => unit))].sort((a, b) => a - b);
  }

  private write(folder: string, facts: object) {
    for (const [name, value] of Object.entries(facts)) {
      if (value === undefined) continue;
      writeFileSync(join(this.folder, 'draft'), `${typeof value === 'boolean' ? Number(value) : value}`);
      renameSync(join(this.folder, 'draft'), join(this.folder, folder, name));
    }
  }
}
