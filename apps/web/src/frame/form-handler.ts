import { createHash } from 'node:crypto';
import { FieldError } from '@tare/answers';
import { InputError } from '@tare/schema';
import { findSession } from '@tare/store';
import { explainError } from './errors.tsx';
import { type FormChange, lastChangeOf, rememberChange } from './last-change.ts';
import { localPath } from './links.ts';
import type { Confirmation, Outcome, Refusal } from './outcome.ts';
import { type PostedForm, readForm } from './posted-form.ts';
import type { SiteContext } from './routes.ts';

export interface FormOptions {
  /** The page that the form stands on, for a post that does not name it in `back`. */
  page: string | ((c: SiteContext) => string);
  /** The field to mark for a mistake that names none. */
  field?: string;
  /** A script gets the page with its confirmation, with status 200, and not a redirect. */
  answersScriptsWithPage?: boolean;
}

/** Makes the change and says what it did, or throws. It leads to `back`, the form's page, unless it names another. */
export type FormAction = (c: SiteContext, form: PostedForm, back: string) => Confirmation & { page?: string };

/** The same for both clicks of a double click, and for nothing else, since each form on a page has an id of its own. */
function digestOf(c: SiteContext, { fields, files }: PostedForm): string | undefined {
  if (!fields['form-id']) return undefined;
  const hash = createHash('sha256').update(JSON.stringify([c.req.path, fields]));
  for (const { bytes } of files) hash.update(bytes);
  return hash.digest('hex');
}

function repeatedChange(c: SiteContext, formDigest: string | undefined): FormChange | undefined {
  if (!formDigest || !c.var.session) return undefined;
  // The first click may have been answered since this request's session was read.
  c.set('session', findSession(c.var.store, c.var.session.key));
  const last = lastChangeOf(c);
  return last?.formDigest === formDigest ? last.change : undefined;
}

/** Answers with another page of the site, as this user sees it. */
async function showPage(c: SiteContext, path: string, outcome: Outcome): Promise<Response> {
  const headers = new Headers({ Cookie: c.req.header('Cookie') ?? '' });
  const authorization = c.req.header('Authorization');
  if (authorization) headers.set('Authorization', authorization);
  return c.var.app.request(new URL(path, c.req.url), { headers }, { outcome });
}

async function showRefused(
  c: SiteContext,
  back: string,
  refusal: Omit<Refusal, 'action' | 'message'>,
): Promise<Response> {
  const { status, message } = explainError(c, refusal.error);
  const page = await showPage(c, back, { refusal: { ...refusal, action: new URL(c.req.url).pathname, message } });
  return c.html(await page.text(), status);
}

function fieldAtFault(error: unknown, { field }: FormOptions): string | undefined {
  if (error instanceof FieldError) return error.field;
  return error instanceof InputError ? field : undefined;
}

/** Handles a form that changes something. A change is made once and confirmed, and a refused form comes back as typed. */
export function formHandler(options: FormOptions, action: FormAction): (c: SiteContext) => Promise<Response> {
  return async (c) => {
    const form = await readForm(c);
    const usualPage = typeof options.page === 'string' ? options.page : options.page(c);
    const back = localPath(form.fields.back ?? usualPage).replace(/#.*/, '');
    const formDigest = digestOf(c, form);
    let change: FormChange;
    try {
      // Two workers may have one click each, so the second must wait until it can see what the first has done.
      change = c.var.store.transaction(() => {
        const made = repeatedChange(c, formDigest) ?? { page: back, ...action(c, form, back) };
        rememberChange(c, made, formDigest);
        return made;
      });
    } catch (error) {
      return showRefused(c, back, { fields: form.fields, error: error as Error, field: fieldAtFault(error, options) });
    }
    if (options.answersScriptsWithPage && !c.var.session) return showPage(c, change.page, { confirmation: change });
    return c.redirect(change.page, 303);
  };
}
