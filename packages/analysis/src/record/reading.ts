import { type Api, type DeviceKind, SOURCES } from '@tare/schema';
import { mainResult } from '../report/mod.ts';
import type { FigureSet } from './figure-set.ts';

/** A report's own source, or `reference` for the results that ship with Tare. */
export const STORED_SOURCES = [...SOURCES, 'reference'] as const;
export type StoredSource = (typeof STORED_SOURCES)[number];

/** What a card is and what it runs under: all that its figures depend on, and nothing that names one card. */
export interface Setup {
  id: number;
  source: StoredSource;
  api: Api | null;
  name: string | null;
  vendor: string | null;
  kind: DeviceKind | null;
  pciId: string | null;
  pciRevision: string | null;
  boardName: string | null;
  totalBytes: number | null;
  partitionKind: 'mig' | 'vgpu' | null;
  partitionProfile: string | null;
  migEnabled: boolean | null;
  ecc: boolean | null;
  driver: string | null;
  firmware: string | null;
  kernelModule: string | null;
  os: string | null;
  kernel: string | null;
  /** The card drives a display, or may: its usable memory is a lower bound that moves with the desktop. */
  display: boolean;
}

/** `missing` is no longer seen by its host, and `retired` was taken out by an admin. */
export const DEVICE_STATES = ['present', 'missing', 'retired'] as const;
export type DeviceState = (typeof DEVICE_STATES)[number];

/** One device through one API, across all its reports from one source. */
export interface Series {
  id: number;
  /** The same for every series of one physical device, as are the fields below. */
  deviceKey: string;
  deviceId: string;
  /** Where the device was last seen. */
  host: string | null;
  state: DeviceState;
}

/** A series' figures at one time. */
export interface Reading extends FigureSet {
  series: Series;
  setup: Setup;
  clean: boolean;
}

/** Of some readings of one device, that of its main API. */
export function mainReadingOf(readings: Reading[]): Reading {
  return mainResult(readings, ({ setup, figures, clean }) => ({
    api: setup.api,
    usableBytes: figures.usableBytes,
    clean,
  })) as Reading;
}

export function mainReading(a: Reading, b: Reading): Reading {
  return mainReadingOf([a, b]);
}

/** What the catalogue makes of a setup. A card that it lacks keeps its own name. */
export interface CardModel {
  name: string;
  cardId: string | null;
  vendor: string | null;
  /** As in `MIG 3g.40gb`, for a slice of a card. */
  partition: string | null;
  advertisedBytes: number | null;
  memoryType: string | null;
}
