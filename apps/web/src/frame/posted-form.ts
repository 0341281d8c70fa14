import { formatBytes, InputError, MiB } from '@tare/schema';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { SiteContext } from './routes.ts';

export const MAX_FORM_BYTES = MiB;

/** For a form that takes no file. */
export const limitForm = bodyLimit({
  maxSize: MAX_FORM_BYTES,
  onError: () => {
    throw new HTTPException(413, { message: `the request is larger than ${formatBytes(MAX_FORM_BYTES)}` });
  },
});

export type FormFields = Partial<Record<string, string>>;

export interface PostedForm {
  fields: FormFields;
  files: { name: string; bytes: Uint8Array }[];
  /** Any form may come by way of the sign-in page. Its token is kept apart, so that no page shows it again. */
  token?: string;
}

export function isMultipart(c: SiteContext): boolean {
  return /^multipart\//i.test(c.req.header('Content-Type') ?? '');
}

async function readEntries(c: SiteContext): Promise<Iterable<[name: string, value: string | File]>> {
  // Scripts post fields under any content type, or none.
  if (!isMultipart(c)) return new URLSearchParams(await c.req.text());
  return c.req.formData().catch(() => {
    throw new InputError('the request is not a form');
  });
}

export async function readForm(c: SiteContext): Promise<PostedForm> {
  const form: PostedForm = { fields: {}, files: [] };
  for (const [name, value] of await readEntries(c)) {
    if (typeof value !== 'string') {
      // A file field that was left empty is sent as a file with no name.
      if (value.name) form.files.push({ name: value.name, bytes: new Uint8Array(await value.arrayBuffer()) });
    } else if (name === 'token') {
      form.token = value;
    } else {
      form.fields[name] = value;
    }
  }
  return form;
}
