import type { SimulatedCardInput } from '@tare/probes';
import { type Api, type HealthFinding, MiB } from '@tare/schema';
import { A100, ARC, CORRUPTING, type DemoCard, GTX_970, H100, L40S, RADEON, RTX_4090, SPILLING, T4 } from './cards.ts';

// A made-up lab, in which each page has something to find. Days count back from today.

const FAILING_MEMORY: HealthFinding[] = [
  {
    code: 'ecc-uncorrectable',
    level: 3,
    message: 'It has had 3 uncorrectable ECC errors since its driver was loaded.',
    advice: 'Let its job end, then reset the card. Results since the first error may be wrong.',
  },
  {
    code: 'row-remap-pending',
    level: 1,
    message: 'A row of its memory waits to be remapped.',
    advice: 'Reset the card, or reboot its host, once no job is on it.',
  },
];

export interface DemoHost {
  name: string;
  card: DemoCard;
  cards: number;
  apis: Api[];
  /** It gets each upgrade this many days after the first hosts. */
  lagDays: number;
  /** No heartbeat for this long. */
  silentDays?: number;
  /** How many of its cards run a job now. */
  busyCards?: number;
  /** What the counters of its first card show now. */
  health?: HealthFinding[];
  /** What sets one card apart at some time. */
  quirk?: (index: number, daysAgo: number) => Partial<DemoCard>;
}

const overheating: DemoHost['quirk'] = (index, daysAgo) =>
  index === 2 && daysAgo < 25 ? { bandwidthBytesPerSecond: H100.bandwidthBytesPerSecond * 0.83 } : {};
const eccTurnedOff: DemoHost['quirk'] = (_, daysAgo) => (daysAgo < 230 ? { ecc: false, totalBytes: 16_384 * MiB } : {});

export const DEMO_HOSTS: DemoHost[] = [
  { name: 'hopper-01', card: H100, cards: 4, apis: ['cuda', 'opencl'], lagDays: 0, busyCards: 3 },
  { name: 'hopper-02', card: H100, cards: 4, apis: ['cuda'], lagDays: 28, quirk: overheating },
  { name: 'hopper-03', card: H100, cards: 4, apis: ['cuda'], lagDays: 90, busyCards: 4 },
  { name: 'ampere-01', card: A100, cards: 4, apis: ['cuda'], lagDays: 7, busyCards: 1, health: FAILING_MEMORY },
  { name: 'ampere-02', card: A100, cards: 4, apis: ['cuda'], lagDays: 90, silentDays: 0.1 },
  { name: 'render-01', card: L40S, cards: 4, apis: ['cuda'], lagDays: 90, busyCards: 2 },
  { name: 'infer-01', card: T4, cards: 2, apis: ['cuda'], lagDays: 90 },
  { name: 'infer-02', card: T4, cards: 2, apis: ['cuda'], lagDays: 90, quirk: eccTurnedOff },
  { name: 'desk-01', card: RTX_4090, cards: 2, apis: ['cuda', 'webgpu'], lagDays: 90 },
  { name: 'desk-02', card: RADEON, cards: 2, apis: ['opencl'], lagDays: 0 },
  { name: 'desk-03', card: ARC, cards: 1, apis: ['opencl'], lagDays: 0 },
  { name: 'desk-04', card: SPILLING, cards: 1, apis: ['cuda'], lagDays: 90 },
  { name: 'desk-05', card: CORRUPTING, cards: 1, apis: ['opencl'], lagDays: 0 },
  { name: 'attic', card: GTX_970, cards: 1, apis: ['cuda'], lagDays: Number.POSITIVE_INFINITY, silentDays: 9 },
];

/** The version numbers are made up, so that no real driver is blamed. */
function driverOf({ vendor, reservedBytes }: DemoCard, daysAgo: number): Partial<DemoCard> & { driver: string } {
  if (vendor === 'amd') return daysAgo < 170 ? { driver: '2.0-sim', contextBytes: 116 * MiB } : { driver: '1.0-sim' };
  if (vendor === 'intel') return { driver: '3.0-sim' };
  if (daysAgo < 60) return { driver: '920.1-sim', kernelModule: 'open', reservedBytes: reservedBytes + 312 * MiB };
  return { driver: daysAgo < 290 ? '910.4-sim' : '900.2-sim', kernelModule: 'proprietary' };
}

export function cardAt(host: DemoHost, index: number, api: Api, daysAgo: number): SimulatedCardInput {
  return {
    ...host.card,
    ...driverOf(host.card, daysAgo + host.lagDays),
    ...(api === 'webgpu' && { contextBytes: 46 * MiB, maxAllocationBytes: 2048 * MiB }),
    // Tare measures the matrix units through CUDA alone.
    ...(api !== 'cuda' && { matrixFlopsPerSecond: undefined }),
    ...host.quirk?.(index, daysAgo),
    id: `simulated-${host.name}-${index}`,
    api,
  };
}

export function kernelAt(daysAgo: number): string {
  return daysAgo < 140 ? '6.11.0' : '6.8.0';
}

/** The first fits an H100 until its driver reserves more. */
export const DEMO_WORKLOADS = [
  'name: ocean model\napi: cuda\narrays: [{ size: 20GiB, count: 3 }, { size: 19100MiB }]',
  'name: phase field\ngrid: [512, 512, 512]\narrays: [{ type: float64, count: 4 }, { type: complex128, count: 2 }]',
];
