// The fields of a form that can have several mistakes at once, each of which stands under its own field.
import type { Child } from 'hono/jsx';
import { Prose } from './commands.tsx';
import type { View } from './parts.tsx';

/** What is wrong, by the name of its field. */
export type Mistakes<Name extends string = string> = Partial<Record<Name, string>>;

interface MarkedFieldProps {
  name: string;
  label: Child;
  hint?: Child;
  mistakes?: Mistakes;
  /** Draws the input, with the attributes that tie it to its label and its note. */
  control: (attributes: object) => View;
  /** Further attributes go to the element around the field. */
  [attribute: string]: unknown;
}

/** A mistake takes the place of the hint, and the form's first mistake takes the focus. */
export function MarkedField({ name, label, hint, mistakes = {}, control, ...attributes }: MarkedFieldProps): View {
  const mistake = mistakes[name];
  const id = `field-${name}`;
  const noteId = `note-${name}`;
  return (
    <div class={`field ${name}-field`} {...attributes}>
      <span>
        <label for={id}>{label}</label>
      </span>
      {control({
        name,
        id,
        'aria-describedby': mistake || hint ? noteId : undefined,
        'aria-invalid': mistake ? 'true' : undefined,
        autofocus: Object.keys(mistakes)[0] === name,
      })}
      {mistake && (
        <small id={noteId} class="mistake" role="alert">
          <Prose text={mistake} />
        </small>
      )}
      {!mistake && hint && (
        <small id={noteId} class="muted">
          {hint}
        </small>
      )}
    </div>
  );
}
