// A session remembers what its latest form did: to confirm it on the next page, and to know the form if it comes twice.
import { isDeepStrictEqual } from 'node:util';
import { findSession, transactionWhenFree, writeLastChange } from '@tare/store';
import type { Confirmation } from './outcome.ts';
import type { SiteContext } from './routes.ts';

export interface FormChange extends Confirmation {
  /** The page that confirms it. */
  page: string;
}

interface LastChange {
  change: FormChange;
  formDigest?: string;
  isConfirmed: boolean;
}

export function lastChangeOf(c: SiteContext): LastChange | undefined {
  return (c.var.session?.lastChange ?? undefined) as LastChange | undefined;
}

function remember(c: SiteContext, lastChange: LastChange): void {
  if (c.var.session) writeLastChange(c.var.store, c.var.session.key, lastChange);
}

/**
 * A form that worked leads to another page, so that reloading sends nothing again. The confirmation stays out of the
 * address, which people pass on.
 */
export function rememberChange(c: SiteContext, change: FormChange, formDigest?: string): void {
  remember(c, { change, formDigest, isConfirmed: false });
}

/** No page waits for the store on account of this. Where it fails, the confirmation is only shown once more. */
function markConfirmed(c: SiteContext, shown: LastChange): void {
  const { store, session } = c.var;
  if (!session) return;
  transactionWhenFree(store, () => {
    // The write that held the store may have been this session's next form.
    const isStillLast = isDeepStrictEqual(findSession(store, session.key)?.lastChange, shown);
    if (isStillLast) remember(c, { ...shown, isConfirmed: true });
  }).catch(() => {});
}

/** The confirmation that waits for this page. It is given once. */
export function takeConfirmation(c: SiteContext): Confirmation | undefined {
  const last = lastChangeOf(c);
  if (!last || last.isConfirmed) return undefined;
  if (new URL(last.change.page, c.req.url).pathname !== new URL(c.req.url).pathname) return undefined;
  markConfirmed(c, last);
  return last.change;
}
