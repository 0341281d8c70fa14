import {
  Field,
  type FormFields,
  HiddenFields,
  localPath,
  MAX_FORM_BYTES,
  Notice,
  newRoutes,
  Panel,
  pathWith,
  readForm,
  type SiteContext,
  TokenCommand,
} from '../frame/mod.ts';
import { endSession, isAdminToken, startSession } from './session.ts';

export const loginRoutes = newRoutes();

/** The sign-in form carries these bytes with its own, and must stay within the limit of a form. */
const MAX_CARRIED_BYTES = 0.9 * MAX_FORM_BYTES;

interface SignIn {
  /** Hidden in the sign-in form: `next`, or all the fields of a form that waits to be sent. */
  fields: FormFields;
  /** The action of the form that waits. */
  resend?: string;
  warning?: string;
  isTokenWrong?: boolean;
}

function showLogin(c: SiteContext, { fields, resend, warning, isTokenWrong }: SignIn): Response | Promise<Response> {
  return c.render(
    <div class="narrow">
      {warning && <Notice tone="warn">{warning}</Notice>}
      {isTokenWrong && <Notice tone="bad">That is not the admin token.</Notice>}
      <Panel title="Admin token">
        <form
          method="post"
          action={pathWith('/login', { resend })}
          enctype={resend ? 'multipart/form-data' : undefined}
          class="stack"
        >
          <HiddenFields fields={fields} />
          <Field label="Token">
            <input
              type="password"
              name="token"
              autocomplete="current-password"
              aria-invalid={isTokenWrong ? 'true' : undefined}
              required
              autofocus
            />
          </Field>
          <p class="muted token-hint">
            On the machine that serves this site, run <TokenCommand />.
          </p>
          <button type="submit" class="primary">
            {resend ? 'Sign in and send the form' : 'Sign in'}
          </button>
          {resend && fields.back && <a href={localPath(fields.back)}>Go back without sending it</a>}
        </form>
      </Panel>
    </div>,
    {
      title: 'Sign in',
      section: '/login',
      lead: `${c.var.site.privateReads ? 'Reading this site' : 'Changing anything'} needs the admin token.`,
    },
  );
}

/** Answers a form that came without a session. The sign-in page carries its fields, so the server keeps nothing. */
export async function signInToSend(c: SiteContext): Promise<Response> {
  c.status(401);
  const ended = 'You are not signed in, or your session has ended, so nothing was saved yet.';
  // A browser always says how large its form is.
  if (!(Number(c.req.header('Content-Length')) <= MAX_CARRIED_BYTES)) {
    const warning = `${ended} The form is too large to keep here: sign in, then use Back to return to it.`;
    return showLogin(c, { fields: { next: '/' }, warning });
  }
  const { fields, files } = await readForm(c);
  const { pathname, search } = new URL(c.req.url);
  const kept = files.length > 0 ? 'What you typed is kept, but choose your files again.' : 'What you typed is kept.';
  return showLogin(c, { fields, resend: pathname + search, warning: `${ended} ${kept}` });
}

// This never takes `resend`, or a link could have the admin post to any route by signing in.
loginRoutes.get('/login', (c) => showLogin(c, { fields: { next: localPath(c.req.query('next')) } }));

loginRoutes.post('/login', async (c) => {
  const { fields, token = '' } = await readForm(c);
  const resend = c.req.query('resend');
  if (!isAdminToken(c, token)) {
    c.status(401);
    return showLogin(c, { fields, resend, isTokenWrong: true });
  }
  startSession(c);
  // On a 307 the browser posts the same fields again, to the form's own action.
  return resend ? c.redirect(localPath(resend), 307) : c.redirect(localPath(fields.next), 303);
});

loginRoutes.post('/logout', (c) => {
  endSession(c);
  return c.redirect('/', 303);
});
