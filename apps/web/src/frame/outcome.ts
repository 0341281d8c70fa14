// What became of a form that was sent.
import { createContext, useContext } from 'hono/jsx';
import type { FormFields } from './posted-form.ts';

export interface Confirmation {
  lines: string[];
  /** Where one may want to go next. */
  link?: { href: string; text: string };
  /** The form that takes the change back. */
  undo?: { action: string; fields: FormFields };
}

export interface Refusal {
  /** The path that the form was sent to. */
  action: string;
  /** As they were typed. */
  fields: FormFields;
  error: Error;
  message: string;
  /** The name of the field that is at fault. */
  field?: string;
  /** Set by the form that shows it. One that no form shows goes to the foot of the page. */
  isShown?: boolean;
}

export interface Outcome {
  confirmation?: Confirmation;
  refusal?: Refusal;
}

/** Gives the fields of a refused form its refusal. */
export const RefusalContext = createContext<Refusal | undefined>(undefined);

/** The id of the notice that says what is wrong. */
export const REFUSAL_ID = 'refusal';

/** Inside a refused form: what was typed into a field, and the attributes that mark it if it is at fault. */
export function useRefusedField(name: string): { typed?: string; marks?: object } {
  const refusal = useContext(RefusalContext);
  const typed = refusal?.fields[name];
  if (refusal?.field !== name) return { typed };
  return { typed, marks: { 'aria-invalid': 'true', 'aria-describedby': REFUSAL_ID, autofocus: true } };
}
