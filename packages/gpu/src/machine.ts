import type { Api, Conditions, DriverFault } from '@tare/schema';
import type { Driver } from './device.ts';
import type { CardReading, CardUsage, Load, XidEvent } from './monitors/monitor.ts';
import type { ProcessFacts } from './monitors/processes.ts';

export interface Loads {
  loads: Load[];
  /** Since this machine's last reading of them. */
  xids: XidEvent[];
}

/** One process's use of one API. It opens at most one device. */
export interface Session extends Driver {
  readonly pid: number;
  /** Frees all that the session holds, even in the middle of a call, and resolves once that is done. */
  end(): Promise<void>;
}

/** The GPUs of a host, real or simulated, as the probes reach them. */
export interface Machine {
  readonly source: 'measured' | 'simulated';
  readonly apis: readonly Api[];
  /** A card that is lost is not among them. */
  readCards(): Promise<CardReading[]>;
  /** What keeps a monitor from a card, or from all of its vendor's. */
  readFaults?(): Promise<DriverFault[]>;
  readUsage(deviceId: string): Promise<CardUsage>;
  /** What every card is doing, in one call. */
  readLoads?(): Promise<Loads>;
  /** Null for a process that cannot be seen from here. `holderPids` are all that are on some card. */
  readProcesses?(pids: number[], holderPids: number[]): Promise<(ProcessFacts | null)[]>;
  readConditions(deviceId: string): Promise<Conditions | null>;
  /** The name of the FFT library that a CUDA device would load. */
  findFftLibrary(): Promise<string | null>;
  start(api: Api, environment?: NodeJS.ProcessEnv): Session;
  /** Ends every session. */
  close(): Promise<void>;
}
