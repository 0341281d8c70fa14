import { HiddenFields } from './admin-form.tsx';
import { Field } from './forms.tsx';
import { localPath } from './links.ts';
import type { View } from './parts.tsx';
import type { PostedForm } from './posted-form.ts';

interface SendAgainProps {
  action: string;
  isMultipart: boolean;
  form: PostedForm;
}

/** Carries a form that got no answer. Its own page cannot show it, since that needs the workers that just failed it. */
export function SendAgain({ action, isMultipart, form: { fields, files } }: SendAgainProps): View {
  if (files.length > 0) return <p>Files cannot be kept here. Use Back to return to the form, and send it again.</p>;
  return (
    <form method="post" action={action} enctype={isMultipart ? 'multipart/form-data' : undefined} class="narrow stack">
      <p>What you typed is kept.</p>
      <HiddenFields fields={fields} />
      {/^\/login\b/.test(action) && (
        <Field label="Token">
          <input type="password" name="token" autocomplete="current-password" required />
        </Field>
      )}
      <button type="submit" class="primary">
        Send the form again
      </button>
      {fields.back && <a href={localPath(fields.back)}>Go back without sending it</a>}
    </form>
  );
}
