// The forms that change something. Each is sent to a `formHandler`.
import { randomUUID } from 'node:crypto';
import { ChangedMeanwhileError } from '@tare/answers';
import type { PropsWithChildren } from 'hono/jsx';
import { useRequestContext } from 'hono/jsx-renderer';
import { Prose } from './commands.tsx';
import { useSignInPath, useUrlWith } from './links.ts';
import { REFUSAL_ID, type Refusal, RefusalContext, useRefusedField } from './outcome.ts';
import type { View } from './parts.tsx';
import type { FormFields } from './posted-form.ts';
import type { SiteEnv } from './routes.ts';

export function HiddenFields({ fields }: { fields: FormFields }): View {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return (
    <>
      {given.map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
    </>
  );
}

/** What `formHandler` reads of every form. */
function useHandlerFields(): FormFields {
  return { back: useUrlWith(), 'form-id': randomUUID() };
}

export function SignInButton({ purpose }: { purpose: string }): View {
  return (
    <a class="button" href={useSignInPath()}>
      Sign in to {purpose}
    </a>
  );
}

export function RefusalText({ message }: Refusal): View {
  const fullStop = /[.?]$/.test(message) ? '' : '.';
  return <Prose text={`Nothing was saved: ${message}${fullStop}`} />;
}

/** The refusal of the form with this action, if that is what the page is shown for. */
export function useRefusal(action: string, subject: FormFields = {}): Refusal | undefined {
  const refusal = useRequestContext<SiteEnv>().env?.outcome?.refusal;
  if (refusal?.action !== action) return undefined;
  return Object.entries(subject).every(([name, value]) => refusal.fields[name] === value) ? refusal : undefined;
}

interface AdminFormProps {
  action: string;
  /** Completes "Sign in to …", which stands in for the form until the admin has signed in. */
  purpose: string;
  /** Hidden fields that tell it from the page's other forms with the same action. */
  subject?: FormFields;
  /** The version of what the form would replace, by which its handler can tell that it was left open. */
  seen?: string;
  enctype?: 'multipart/form-data';
  class?: string;
}

export function AdminForm(props: PropsWithChildren<AdminFormProps>): View {
  const { purpose, subject, seen, children, ...attributes } = props;
  if (!useRequestContext<SiteEnv>().var.admin) return <SignInButton purpose={purpose} />;
  const refusal = useRefusal(props.action, subject);
  if (refusal) refusal.isShown = true;
  // A newer version counts as seen only once the form has told of it. Mending a slip must not pass for that.
  const hasToldOfChange = refusal?.error instanceof ChangedMeanwhileError;
  const versionSeen = hasToldOfChange ? seen : (refusal?.fields.seen ?? seen);
  return (
    <form method="post" {...attributes}>
      {refusal && (
        <div class="notice bad refusal" id={REFUSAL_ID} role="alert" tabindex={-1} autofocus={!refusal.field}>
          <RefusalText {...refusal} />
        </div>
      )}
      <HiddenFields fields={{ ...useHandlerFields(), ...subject, seen: versionSeen }} />
      <RefusalContext.Provider value={refusal}>{children}</RefusalContext.Provider>
    </form>
  );
}

interface ActionButtonProps {
  action: string;
  fields?: FormFields;
  /** For screen readers, where the text alone does not say which row is meant. */
  label?: string;
  class?: string;
  /** As for `AdminForm`. Without it, those who have not signed in see nothing. */
  purpose?: string;
}

/** A form that has nothing to type. */
export function ActionButton(props: PropsWithChildren<ActionButtonProps>): View | null {
  const { action, fields, label, purpose, children } = props;
  if (!useRequestContext<SiteEnv>().var.admin) return purpose ? <SignInButton purpose={purpose} /> : null;
  return (
    <form method="post" action={action} class="action-button">
      <HiddenFields fields={{ ...useHandlerFields(), ...fields }} />
      <button type="submit" class={props.class} aria-label={label}>
        {children}
      </button>
    </form>
  );
}

interface ControlProps {
  name: string;
  /** What it holds until something is typed. */
  value?: string;
  [attribute: string]: unknown;
}

/** In a refused form it holds what was typed, and is marked if it is at fault. */
export function Input({ value, ...attributes }: ControlProps): View {
  const { typed, marks } = useRefusedField(attributes.name);
  return <input {...attributes} value={typed ?? value} {...marks} />;
}

/** As `Input`, for several lines. */
export function TextArea({ value, ...attributes }: ControlProps): View {
  const { typed, marks } = useRefusedField(attributes.name);
  return (
    <textarea {...attributes} {...marks}>
      {typed ?? value}
    </textarea>
  );
}
