import { describeCurrency, teamCurrency } from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import { AdminForm, Field, Input, Panel, type SiteEnv, type View } from '../frame/mod.ts';

export function CurrencyForm(): View {
  const currency = teamCurrency(useRequestContext<SiteEnv>().var.store);
  const rate = currency.rateDate === null ? '' : currency.rate;
  return (
    <div id="currency">
      <Panel
        title="Your currency"
        hint="Prices and budgets are shown in it. A quote keeps the currency that it was given in."
      >
        <p>{describeCurrency(currency).join(' ')}</p>
        <AdminForm action="/team-cards/currency" purpose="set the currency" seen={currency.rate} class="inline-fields">
          <Field label="Rate to the dollar, or USD for dollars">
            <Input name="rate" value={rate} placeholder="1 EUR = 1.08 USD" autocomplete="off" required />
          </Field>
          <Field label="Day of the rate, if not today">
            <Input type="date" name="date" />
          </Field>
          <button type="submit">Set the currency</button>
        </AdminForm>
      </Panel>
    </div>
  );
}
