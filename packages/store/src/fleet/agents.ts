import { InputError } from '@tare/schema';
import { eq, isNotNull } from 'drizzle-orm';
import { perStore, type Store } from '../store.ts';
import { agents, probeRequests } from '../tables/fleet.ts';

export interface EnrolledAgent {
  name: string;
  publicKey: string;
}

const selectEnrolled = perStore(({ db }) =>
  db
    .select({ name: agents.name, publicKey: agents.publicKey })
    .from(agents)
    .where(isNotNull(agents.publicKey))
    .orderBy(agents.name)
    .prepare(),
);

/** Those that may connect. */
export function listAgents(store: Store): EnrolledAgent[] {
  return selectEnrolled(store).all() as EnrolledAgent[];
}

export function localAgentName(store: Store): string | null {
  return store.db.select().from(agents).where(eq(agents.local, true)).get()?.name ?? null;
}

/** A name that was used before gets the new key, and keeps its history. */
export function addAgent(store: Store, agent: EnrolledAgent & { local: boolean }): void {
  store.db
    .insert(agents)
    .values({ ...agent, enrolledAtMs: Date.now() })
    .onConflictDoUpdate({ target: agents.name, set: agent })
    .run();
}

export function revokeAgent(store: Store, name: string): void {
  store.transaction(() => {
    const { changes } = store.db.update(agents).set({ publicKey: null }).where(eq(agents.name, name)).run();
    if (changes === 0) throw new InputError(`no agent is named ${name}: \`tare hosts\` lists them`);
    store.db.delete(probeRequests).where(eq(probeRequests.agent, name)).run();
  });
}
