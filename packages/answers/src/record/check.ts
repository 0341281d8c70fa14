import { setTimeout } from 'node:timers/promises';
import { messageOf, OperationError } from '@tare/schema';
import { checkStore, isStorageFault, repairStore, type StepProgress, type Steps, type Store } from '@tare/store';
import * as z from 'zod';

const damageShape = z.object({
  kind: z
    .enum(['file', 'report', 'derived'])
    .describe("SQLite's own finding, a report that cannot be read, or what a repair makes again."),
  message: z.string(),
});

export const checkShape = z.object({
  ok: z.boolean().describe('The store is sound now, and no report was lost by this repair.'),
  reports: z.int(),
  setAside: z.int().describe('Damaged reports that a repair or an upgrade has set aside.'),
  items: z.array(damageShape).describe('The damage that is there now.'),
  repaired: z.array(damageShape).describe('What a repair has mended or set aside.'),
});
export type Check = z.output<typeof checkShape>;

const TURN_MS = 50;
/** Ingest may be in another process, which tries for the write lock every 5 ms. */
const GAP_MS = 10;

/** Leaves gaps between the steps, in which the site and ingest have their turn. */
async function inTurns<Result>(steps: Steps<Result>, onProgress?: (progress: StepProgress) => void): Promise<Result> {
  let turnEndMs = performance.now() + TURN_MS;
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    onProgress?.(step.value);
    if (performance.now() < turnEndMs) continue;
    await setTimeout(GAP_MS);
    turnEndMs = performance.now() + TURN_MS;
  }
}

export async function check(
  store: Store,
  { repair = false }: { repair?: boolean },
  onProgress?: (progress: StepProgress) => void,
): Promise<Check> {
  const found = await inTurns(checkStore(store), onProgress);
  if (!repair) return { ok: found.items.length === 0, ...found, repaired: [] };
  try {
    await inTurns(repairStore(store, found.items), onProgress);
  } catch (error) {
    if (!isStorageFault(error)) throw error;
    throw new OperationError(`${store.path} cannot be repaired (${messageOf(error)}). Restore a backup`);
  }
  const left = await inTurns(checkStore(store), onProgress);
  const repaired = found.items.filter(({ message }) => !left.items.some((item) => item.message === message));
  return { ok: left.items.length === 0 && left.setAside === found.setAside, ...left, repaired };
}
