import type {
  Api,
  DeviceInfo,
  DriverFault,
  FftType,
  HealthCounters,
  HealthFinding,
  Holder,
  Host,
  Memory,
  Report,
} from '@tare/schema';

/** `unknown` where no monitor covers the card. */
export type Occupancy = 'idle' | 'busy' | 'unknown';

/** A card as its monitor sees it, with no API opened and nothing allocated. */
export interface CardState {
  device: DeviceInfo;
  totalBytes: Memory['totalBytes'];
  reservedBytes: Memory['reservedBytes'];
  usedBytes: number | null;
  holders: Holder[];
  occupancy: Occupancy;
  health?: HealthCounters;
  /** What `health` shows at this one reading. */
  findings?: HealthFinding[];
}

export interface Survey {
  host: Host;
  suiteVersion: number;
  /** Only those that answer, and that the variables in `restrictedBy` leave visible. */
  cards: CardState[];
  faults: DriverFault[];
  restrictedBy: string[];
  hiddenDeviceIds: string[];
}

export interface SurveyOptions {
  /** A file that describes a simulated card, which then stands in for the real ones. */
  simulateFile?: string;
  software?: boolean;
  /** No user's name is read from a monitor, so none can get into a report or a sentence. */
  withoutUserNames?: boolean;
}

export interface ProbeOptions extends SurveyOptions {
  apis?: Api[];
  /** Names from PROBES. Inventory always runs. */
  only?: string[];
  deviceIds?: string[];
  skipDeviceIds?: string[];
  budgetBytes?: number;
  /** Probe a busy card too. */
  force?: boolean;
  /** Leave a card alone when its occupancy is unknown. */
  requireKnownIdle?: boolean;
  /** No person or scheduler keeps jobs away, so only `capacity` may fill a card. ProbeFigures that this cuts are labelled. */
  unattended?: boolean;
  /** The most cards that are measured at one time. The host's RAM and cores can allow fewer. */
  parallelCards?: number;
  /** For each probe. */
  timeoutSeconds?: number;
  /** Ends the children, which frees their memory, and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: ProbeProgress) => void;
  /** Called as each report is finished. */
  onReport?: (report: Report) => void;
}

export interface ProbeProgress {
  deviceName: string;
  api: Api;
  probe: string;
  device: DeviceInfo;
  /** How many of this API's probes are behind it, and how many there are. */
  doneCount: number;
  totalCount: number;
}

export interface ProbeRun {
  reports: Report[];
  /** APIs and devices that were passed over, each with the way to get it. */
  skipped: { api: Api; reason: string }[];
  /** What was wrong with a driver or a card when the run ended. */
  faults: DriverFault[];
}

/** What one job takes from a card. Everything but `processes` is per process. */
export interface JobDemand {
  processes: number;
  /** One allocation each, in this order. */
  allocationBytes: number[];
  localBytesPerThread: number;
  fft: { shape: number[]; type: FftType } | null;
}

export interface RehearsalOptions
  extends Pick<ProbeOptions, 'simulateFile' | 'software' | 'force' | 'timeoutSeconds' | 'signal'> {
  deviceId: string;
  api: Api;
}

export type Rehearsal =
  | { outcome: 'held' }
  | { outcome: 'refused'; step: 'context' | 'local-memory' | 'allocation' | 'fft-workspace'; reason: string }
  | { outcome: 'skipped' | 'failed'; reason: string };

/** One reading of a card, for following a running job. */
export interface CardSample {
  deviceId: string;
  usedBytes: number | null;
  holders: Holder[];
}
