import type { PropsWithChildren } from 'hono/jsx';
import { useRequestContext } from 'hono/jsx-renderer';
import * as z from 'zod';
import { useUrlWith } from './links.ts';
import { useRefusedField } from './outcome.ts';
import type { View } from './parts.tsx';

export function Field({ label, hint, children }: PropsWithChildren<{ label: string; hint?: string }>): View {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small class="muted">{hint}</small>}
    </label>
  );
}

interface SelectProps {
  label: string;
  name: string;
  options: readonly (string | readonly [value: string, label: string])[];
  /** By default the one in the page's address. */
  value?: string;
  /** The label of an empty first choice. */
  blank?: string;
}

export function Options({ options, chosen, blank }: Pick<SelectProps, 'options' | 'blank'> & { chosen: string }): View {
  const pairs = options.map((option) => (typeof option === 'string' ? [option, option] : option));
  // An address can hold a choice that the list lacks, and sending the form again must not drop it.
  if (chosen && !pairs.some(([option]) => option === chosen)) pairs.push([chosen, chosen]);
  return (
    <>
      {blank !== undefined && <option value="">{blank}</option>}
      {pairs.map(([option, text]) => (
        <option value={option} selected={option === chosen}>
          {text}
        </option>
      ))}
    </>
  );
}

export function Select({ label, name, options, value, blank }: SelectProps): View {
  const { typed, marks } = useRefusedField(name);
  const chosen = typed ?? value ?? useRequestContext().req.queries(name)?.join(',') ?? '';
  return (
    <Field label={label}>
      <select name={name} aria-label={label} {...marks}>
        <Options options={options} chosen={chosen} blank={blank} />
      </select>
    </Field>
  );
}

/** These say how a view is laid out, and leave nothing out of it. */
const LAYOUT_PARAMETERS = ['sort', 'pick', 'baseline'];

const PARAMETER_LABELS: Record<string, string> = {
  os: 'System',
  since: 'From',
  until: 'To',
  asOf: 'As of',
  catalog: 'Catalogue',
  size: 'GB on the box',
};

/** A filter that has no field. It is carried through the form, and its link takes it away. */
function KeptFilter({ name, value }: { name: string; value: string }): View {
  const others = useRequestContext()
    .req.queries(name)
    ?.filter((other) => other !== value);
  const text = `${PARAMETER_LABELS[name] ?? name.replace(/^./, (letter) => letter.toUpperCase())}: ${value}`;
  return (
    <a class="chip" href={useUrlWith({ [name]: others, cursor: null })} aria-label={`Remove the filter ${text}`}>
      <span>{text}</span> ×
    </a>
  );
}

/** A bar of fields whose values go into the page's address. `keep` names the parameters that have no field. */
export function Filters({ keep = [], children }: PropsWithChildren<{ keep?: string[] }>): View {
  const { req } = useRequestContext();
  const kept = keep.flatMap((name) => (req.queries(name) ?? []).filter(Boolean).map((value) => ({ name, value })));
  const unlisted = kept.filter(({ name }) => !LAYOUT_PARAMETERS.includes(name));
  return (
    // After Back, a browser would fill in the choices that led away from this page.
    <form method="get" action={req.path} class="filters" aria-label="Filters" autocomplete="off">
      {children}
      {kept.map(({ name, value }) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <div class="actions">
        <button type="submit" class="primary">
          Apply
        </button>
        {new URL(req.url).search && <a href={req.path}>Reset</a>}
      </div>
      {unlisted.length > 0 && (
        <div class="chips">
          {unlisted.map((filter) => (
            <KeptFilter {...filter} />
          ))}
        </div>
      )}
    </form>
  );
}

/** A day, from the page's address. An address can also hold a time of day, which a date field would drop. */
export function DateField({ label, name }: { label: string; name: string }): View {
  const value = useRequestContext().req.query(name) ?? '';
  const isDay = value === '' || z.iso.date().safeParse(value).success;
  return (
    <Field label={label}>
      <input type={isDay ? 'date' : 'text'} name={name} value={value} {...useRefusedField(name).marks} />
    </Field>
  );
}

/** Carries the page's parameters through a form that sets only some of them. */
export function Kept({ except }: { except: string[] }): View {
  const kept = [...new URL(useRequestContext().req.url).searchParams].filter(([name]) => !except.includes(name));
  return (
    <>
      {kept.map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
    </>
  );
}

export function PeriodFields(): View {
  return (
    <div class="field-pair">
      <DateField label="From" name="since" />
      <DateField label="To" name="until" />
    </div>
  );
}
