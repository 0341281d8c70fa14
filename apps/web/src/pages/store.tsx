import { countOf } from '@tare/analysis';
import { type Check, check } from '@tare/answers';
import { AdminForm, limitForm, Notice, newRoutes, Panel, readForm, type SiteContext, type View } from '../frame/mod.ts';
import { FLEET, FleetTabs } from './parts/fleet-tabs.tsx';

export const storePage = newRoutes();

function CheckResult({ items, repaired, reports, setAside }: Check): View {
  return (
    <>
      {repaired.map(({ kind, message }) => (
        <Notice tone={kind === 'report' ? 'warn' : 'good'}>
          {kind === 'report' ? 'Set aside' : 'Repaired'}: {message}.
        </Notice>
      ))}
      {items.map(({ message }) => (
        <Notice tone="bad">Damaged: {message}.</Notice>
      ))}
      {items.length === 0 && <Notice tone="good">The store is sound, with {countOf(reports, 'report')}.</Notice>}
      {setAside > 0 && (
        <Notice tone="warn">
          Set aside as damaged: {countOf(setAside, 'report')}. Importing an export of a backup brings such reports back.
        </Notice>
      )}
    </>
  );
}

function showStore(c: SiteContext, outcome?: Check): Response | Promise<Response> {
  return c.render(
    <>
      <FleetTabs />
      {outcome && <CheckResult {...outcome} />}
      <Panel
        title="Check the store"
        hint="It reads every report, and compares all that is derived from them. A large store takes minutes, while reports keep arriving."
      >
        <AdminForm action="/check" purpose="check the store" class="actions">
          <button type="submit" class="primary">
            Check
          </button>
          {outcome && outcome.items.length > 0 && (
            <button type="submit" name="repair" value="yes">
              Repair, and set aside what cannot be read
            </button>
          )}
        </AdminForm>
      </Panel>
    </>,
    { ...FLEET, lead: 'Whether the record is sound.' },
  );
}

storePage.get('/check', (c) => showStore(c));

storePage.post('/check', limitForm, async (c) => {
  const { repair } = (await readForm(c)).fields;
  return showStore(c, await check(c.var.store, { repair: Boolean(repair) }));
});
