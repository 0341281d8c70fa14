// A card that an agent reports while another machine still holds one of that id is a card of its own.
import { and, eq, or, sql } from 'drizzle-orm';
import { readSighting } from '../derived/cards.ts';
import { deriveAgain } from '../derived/derive.ts';
import type { StoredRun } from '../derived/runs.ts';
import { seriesOfId } from '../derived/series.ts';
import { holdsNow, readLatest } from '../facts/latest-heartbeat.ts';
import { perStore, type Store } from '../store.ts';
import { claims } from '../tables/fleet.ts';

const openClaims = perStore(({ db }) => {
  const agent = sql.placeholder('agent');
  return db
    .select()
    .from(claims)
    .where(and(eq(claims.isProven, false), or(eq(claims.agent, agent), eq(claims.holder, agent))))
    .prepare();
});

/** Takes new reports of one id, before they are derived. */
export function noteClaims(store: Store, idDigest: string, runs: StoredRun[]): void {
  const sent = runs.filter(({ isFromAgent }) => isFromAgent);
  if (sent.length === 0) return;
  const known = seriesOfId(store, idDigest).filter(({ latest }) => latest !== null);
  for (const { host, machine, deviceId, measuredAtMs } of sent) {
    if (known.some(({ row, latest }) => row.host === host && latest?.machine === machine)) continue;
    for (const { row } of known) {
      const holder = row.host;
      // An older report may have waited in the spool of the machine that the card has since left.
      const heldSinceMs = Math.max(row.latestAtMs, readSighting(store, row.deviceKey)?.atMs ?? -Infinity);
      if (holder === null || measuredAtMs < heldSinceMs) continue;
      const isTwin = holder === host && (readLatest(store, holder)?.duplicates.length ?? 0) > 0;
      if (!isTwin && (holder === host || !holdsNow(store, holder, deviceId, Date.now()))) continue;
      const claim = { idDigest, deviceId, holder, agent: host as string, sinceMs: measuredAtMs, madeAtMs: Date.now() };
      store.db
        .insert(claims)
        .values({ ...claim, machine: (isTwin && machine) || '', isProven: isTwin })
        .onConflictDoNothing()
        .run();
    }
  }
}

/** After a heartbeat. A claim is proven once the holder shows the card again, and lapses if the card just moved. */
export function settleClaims(store: Store, agent: string, atMs: number): void {
  for (const claim of openClaims(store).all({ agent })) {
    const isThis = and(eq(claims.idDigest, claim.idDigest), eq(claims.agent, claim.agent), eq(claims.isProven, false));
    if (!holdsNow(store, claim.holder, claim.deviceId, atMs)) {
      store.db.delete(claims).where(isThis).run();
      deriveAgain(store, [claim.idDigest]);
    } else if (claim.holder === agent && atMs >= claim.madeAtMs) {
      store.db.update(claims).set({ isProven: true }).where(isThis).run();
    }
  }
}
