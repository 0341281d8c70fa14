// The question: jobs, shortlist, budget. It shows what the address holds, so a mistake loses nothing.
import {
  CARD_KIND_LABELS,
  labelChoices,
  PURCHASE_SORT_LABELS,
  type PurchaseQuery,
  USUAL_MAX_CARDS,
} from '@tare/answers';
import { listWorkloads, readCurrencies } from '@tare/store';
import { useRequestContext } from 'hono/jsx-renderer';
import { SetupFields } from '../catalog/setup-fields.tsx';
import {
  Filters,
  MarkedField,
  type Mistakes,
  PeriodFields,
  Prose,
  Select,
  type SiteEnv,
  type View,
} from '../frame/mod.ts';

/** The parameters whose mistakes stand beside their fields. */
export const TEXT_FIELDS = ['card', 'budget', 'maxCards', 'search'] as const satisfies (keyof PurchaseQuery)[];

interface QueryFieldProps {
  name: (typeof TEXT_FIELDS)[number];
  label: string;
  hint: string;
  mistakes: Mistakes;
}

function QueryField({ name, label, hint, mistakes }: QueryFieldProps): View {
  const text = (useRequestContext().req.queries(name) ?? []).join('\n');
  const control = (attributes: object): View =>
    name === 'card' ? (
      <textarea {...attributes} rows={4} spellcheck={false}>
        {text}
      </textarea>
    ) : (
      <input {...attributes} value={text} />
    );
  return <MarkedField name={name} label={label} hint={<Prose text={hint} />} mistakes={mistakes} control={control} />;
}

function Demand({ chosen }: { chosen: string[] }): View {
  const c = useRequestContext<SiteEnv>();
  return (
    <fieldset class="demand">
      <legend>Buy for</legend>
      <div class="actions choices">
        {listWorkloads(c.var.store).map(({ name }) => (
          <label>
            <input type="checkbox" name="workload" value={name} checked={chosen.includes(name)} /> {name}
          </label>
        ))}
        <label>
          <input type="checkbox" name="fromUsage" value="true" checked={c.req.query('fromUsage') === 'true'} /> the
          lab's past jobs
        </label>
      </div>
      <div class="past-jobs inline-fields">
        <PeriodFields />
        <Select
          label="On hosts labelled"
          name="label"
          blank="any"
          options={labelChoices(c.var.store)}
          value={c.req.query('label') ?? ''}
        />
        {c.req
          .queries('label')
          ?.slice(1)
          .map((label) => (
            <input type="hidden" name="label" value={label} />
          ))}
      </div>
    </fieldset>
  );
}

const VENDORS = Object.entries({ nvidia: 'NVIDIA', amd: 'AMD', intel: 'Intel', apple: 'Apple' });
const FOLDED_FIELDS = ['vendor', 'kind', 'search', 'all', 'os', 'ecc', 'display'];

export function BuyForm({ chosen, mistakes }: { chosen: string[]; mistakes: Mistakes }): View {
  const {
    req,
    var: { store },
  } = useRequestContext<SiteEnv>();
  const { code } = readCurrencies(store).team;
  return (
    <div class="no-print buy-form">
      <Filters keep={['source', 'host', 'model']}>
        <Demand chosen={chosen} />
        <QueryField
          name="card"
          label="Shortlist"
          hint="One on a line, as in `2 x H200 NVL`. A bare name takes the fewest that hold the jobs. Leave it empty to rank the catalogue."
          mistakes={mistakes}
        />
        <QueryField name="budget" label={`Budget in ${code}`} hint="For the cards, as in 60k." mistakes={mistakes} />
        <QueryField
          name="maxCards"
          label="Most cards"
          hint={`${USUAL_MAX_CARDS} with a budget or shortlist.`}
          mistakes={mistakes}
        />
        <Select
          label="Rank by"
          name="sort"
          blank="price, or past card-hours"
          options={Object.entries(PURCHASE_SORT_LABELS)}
        />
        <details open={FOLDED_FIELDS.some((name) => req.query(name))}>
          <summary>Narrow the list, or change what estimates assume</summary>
          <div class="fields">
            <Select label="Vendor" name="vendor" blank="any" options={VENDORS} />
            <Select label="Kind of card" name="kind" blank="any" options={Object.entries(CARD_KIND_LABELS)} />
            <QueryField name="search" label="Name" hint="A part of it, as in RTX." mistakes={mistakes} />
            <Select label="Unsuited cards" name="all" blank="left out" options={[['true', 'ranked too']]} />
            <SetupFields chosen={req.query()} />
          </div>
        </details>
      </Filters>
    </div>
  );
}
