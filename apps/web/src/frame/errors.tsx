import { SignInError } from '@tare/answers';
import { InputError, OperationError } from '@tare/schema';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Prose } from './commands.tsx';
import { localPath, useSignInPath } from './links.ts';
import { REFUSAL_ID, RefusalContext } from './outcome.ts';
import { Notice, type View } from './parts.tsx';
import { isMultipart, readForm } from './posted-form.ts';
import { isForScripts, type SiteContext } from './routes.ts';
import { SendAgain } from './send-again.tsx';

const TITLES: Record<number, string> = {
  400: 'That request has a mistake',
  401: 'Sign in first',
  403: 'Refused',
  404: 'Not found',
  413: 'Too large',
};

interface Explanation {
  status: ContentfulStatusCode;
  message: string;
}

/** What a user is told of an error. One that nobody foresaw goes to the log. */
export function explainError(c: SiteContext, error: Error): Explanation {
  const { message } = error;
  if (error instanceof HTTPException) return { status: error.status, message };
  if (error instanceof SignInError) return { status: 401, message };
  if (error instanceof InputError) return { status: 400, message };
  if (error instanceof OperationError) return { status: 503, message };
  (c.var.site.log ?? console).error({ err: error, path: c.req.path }, 'a request failed');
  return { status: 500, message: "the request failed, and the server's log has the cause" };
}

function WayOn({ needsSignIn }: { needsSignIn: boolean }): View {
  return <p>{needsSignIn ? <a href={useSignInPath()}>Sign in</a> : <a href="/">Go to the overview</a>}</p>;
}

/** The same request may well succeed in a moment. */
async function wayToRetry(c: SiteContext): Promise<View> {
  const { pathname, search } = new URL(c.req.url);
  const address = localPath(pathname + search);
  if (c.req.method === 'POST')
    return <SendAgain action={address} isMultipart={isMultipart(c)} form={await readForm(c)} />;
  return (
    <p>
      <a href={address}>Try again</a>
    </p>
  );
}

async function show(c: SiteContext, { status, message }: Explanation): Promise<Response> {
  c.status(status);
  if (isForScripts(c)) return c.json({ error: message });
  return c.render(
    <>
      <Notice tone="bad">
        <Prose text={message} />
      </Notice>
      {status === 503 ? await wayToRetry(c) : <WayOn needsSignIn={status === 401} />}
    </>,
    { title: TITLES[status] ?? 'That did not work' },
  );
}

/** Runs a page. A mistake in its address is shown under its form, where the user can mend it. */
export function keepingForm(
  title: string,
  Form: () => View,
  page: (c: SiteContext) => Response | Promise<Response>,
): (c: SiteContext) => Response | Promise<Response> {
  return (c) => {
    try {
      return page(c);
    } catch (error) {
      if (!(error instanceof InputError) || error instanceof SignInError) throw error;
      const { message } = error;
      // `parseQuery` starts its message with the parameter that is at fault.
      const field = /^(\w+):/.exec(message)?.[1];
      c.status(400);
      return c.render(
        <>
          <RefusalContext.Provider value={{ action: c.req.path, fields: {}, error, message, field }}>
            <Form />
          </RefusalContext.Provider>
          <div id={REFUSAL_ID}>
            <Notice tone="bad">
              <Prose text={message} />
            </Notice>
          </div>
        </>,
        { title },
      );
    }
  };
}

export function showNotFound(c: SiteContext): Response | Promise<Response> {
  return show(c, { status: 404, message: `there is nothing at ${c.req.path}` });
}

export function showError(error: Error, c: SiteContext): Response | Promise<Response> {
  return show(c, explainError(c, error));
}
