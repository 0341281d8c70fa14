import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { writePrivateFile } from '@tare/bus';
import { LastingFault, type Log, messageOf, OperationError } from '@tare/schema';
import { keysToRestamp, newKey, orderOf } from './spool-key.ts';
import { REPORTS, type SpoolKind } from './spool-kind.ts';

const MAX_SPOOLED_FILES = 10_000;
/** A report that seems older than this when its run ends had its clock set during the run. */
const LONGEST_RUN_MS = 1_800_000;
/** A draft this old belongs to no living writer. */
const DRAFT_AGE_MS = 3_600_000;

const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT';

/** Reports, or usage records, that wait for their receipt, one JSON file each. Several processes may share the folder. */
export class Spool {
  readonly dir: string;
  readonly rejectedDir: string;
  readonly problem: LastingFault;
  /** Holds the wall clock's time of the latest report, which may have left the spool. */
  private readonly clockFile: string;
  /** Reports that the disk would not take. They are still sent, and saved once there is room. */
  private readonly unsaved = new Map<string, Uint8Array>();

  constructor(
    agentDir: string,
    log: Log,
    readonly kind: SpoolKind = REPORTS,
  ) {
    this.dir = join(agentDir, 'spool');
    this.rejectedDir = join(agentDir, 'rejected');
    this.clockFile = join(agentDir, 'last-spooled');
    this.problem = new LastingFault(log, `every waiting ${kind.noun} is on disk again`);
    try {
      for (const dir of [this.dir, this.rejectedDir]) mkdirSync(dir, { recursive: true, mode: 0o700 });
      this.removeOldDrafts();
    } catch (error) {
      throw new OperationError(`cannot keep a spool in ${agentDir}: ${messageOf(error)}. Choose a folder with --data`);
    }
  }

  /** Oldest first. */
  keys(): string[] {
    return [...jsonFilesIn(this.dir), ...this.unsaved.keys()];
  }

  /** Why no more should be measured for now, or null. A full spool never drops a report to make room. */
  reasonNotToMeasure(): string | null {
    if (this.unsaved.size > 0) return this.problem.current;
    if (!this.isFull()) return null;
    return `the spool is full with ${MAX_SPOOLED_FILES} undelivered reports, so nothing more is measured`;
  }

  isFull(): boolean {
    return this.keys().length >= MAX_SPOOLED_FILES;
  }

  unsavedCount(): number {
    return this.unsaved.size;
  }

  /** `ageMs` is the time since `measuredAt`, where a clock that cannot be set has told it. */
  add(message: { measuredAt: string }, ageMs?: number): void {
    const runMs = Date.now() - Date.parse(message.measuredAt);
    const key = newKey(this.advanceOrder(), ageMs ?? (runMs > 0 && runMs < LONGEST_RUN_MS ? runMs : 0));
    this.unsaved.set(key, new TextEncoder().encode(JSON.stringify(message)));
    this.save();
  }

  /** Keeps the order of reports from before a restart, if the clock has gone back. Returns the keys. */
  restamp(): string[] {
    const keys = this.keys();
    const newKeys = keysToRestamp(keys);
    try {
      for (const [key, renamed] of newKeys) this.move(key, join(this.dir, renamed));
    } catch {
      // A disk that takes no change must not hold the reports back.
    }
    return newKeys.size > 0 ? this.keys() : keys;
  }

  save(): void {
    try {
      for (const [key, body] of this.unsaved) {
        if (this.isShortOfRoom()) throw new Error('the disk is nearly full');
        writePrivateFile(join(this.dir, key), body);
        this.unsaved.delete(key);
      }
      this.problem.clear();
    } catch (error) {
      const cause = (error as NodeJS.ErrnoException).code === 'ENOSPC' ? 'the disk is full' : messageOf(error);
      this.problem.raise(`cannot write to the spool in ${this.dir}: ${cause}. New ${this.kind.noun}s wait in memory`);
    }
  }

  /** Null if another process has delivered it meanwhile. */
  read(key: string): Uint8Array | null {
    try {
      return this.unsaved.get(key) ?? readFileSync(join(this.dir, key));
    } catch (error) {
      if (isMissing(error)) return null;
      throw error;
    }
  }

  remove(key: string): void {
    if (!this.unsaved.delete(key)) rmSync(join(this.dir, key), { force: true });
  }

  /** Keeps a report that will never be stored, until an admin has looked at it and deletes it. */
  moveToRejected(key: string): void {
    mkdirSync(this.rejectedDir, { recursive: true, mode: 0o700 });
    const body = this.unsaved.get(key);
    if (body) writePrivateFile(join(this.rejectedDir, key), body);
    else this.move(key, join(this.rejectedDir, key));
    this.unsaved.delete(key);
  }

  private isShortOfRoom(): boolean {
    if (this.kind.leavesFreeBytes === 0) return false;
    const { bavail, bsize, blocks } = statfsSync(this.dir);
    // Some network file systems give no size at all.
    return blocks > 0 && bavail * bsize < this.kind.leavesFreeBytes;
  }

  private move(key: string, path: string): void {
    try {
      renameSync(join(this.dir, key), path);
    } catch (error) {
      if (!isMissing(error)) throw error;
    }
  }

  /** Notes the time of a new report, and returns the order of the one before it. */
  private advanceOrder(): number {
    let order = Math.max(0, ...[...this.unsaved.keys()].map(orderOf));
    try {
      order = Math.max(order, ...jsonFilesIn(this.dir).map(orderOf));
      if (existsSync(this.clockFile)) order = Math.max(order, Number(readFileSync(this.clockFile, 'utf8')) || 0);
      writeFileSync(this.clockFile, `${Date.now()}\n`, { mode: 0o600 });
    } catch {
      // A failing disk must not cost the report, and `save` tells of it.
    }
    return order;
  }

  private removeOldDrafts(): void {
    for (const name of readdirSync(this.dir).filter((entry) => entry.endsWith('.tmp'))) {
      const path = join(this.dir, name);
      const modifiedMs = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - modifiedMs > DRAFT_AGE_MS) rmSync(path, { force: true });
    }
  }
}

/** The names travel in a message header, so only plain ones count. */
function jsonFilesIn(dir: string): string[] {
  try {
    return readdirSync(dir)
      .filter((name) => /^\w[\w.-]{0,100}\.json$/.test(name))
      .sort();
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}
