// The bar at the foot of the window, which is in view wherever on its page a form stood.
import type { PropsWithChildren } from 'hono/jsx';
import { jsxRenderer, useRequestContext } from 'hono/jsx-renderer';
import { ActionButton, RefusalText } from './admin-form.tsx';
import { Prose } from './commands.tsx';
import { takeConfirmation } from './last-change.ts';
import { useUrlWith } from './links.ts';
import type { Confirmation } from './outcome.ts';
import type { View } from './parts.tsx';
import type { SiteEnv } from './routes.ts';

function Bar({ tone, children }: PropsWithChildren<{ tone: 'good' | 'bad' }>): View {
  return (
    <div class={`outcome-bar notice ${tone} no-print`} role={tone === 'bad' ? 'alert' : 'status'} tabindex={-1}>
      {children}
      <button type="button" data-dismiss aria-label="Dismiss">
        ×
      </button>
    </div>
  );
}

function Confirmed({ lines, link, undo }: Confirmation): View {
  return (
    <Bar tone="good">
      <div class="outcome-text">
        {lines.map((line) => (
          <div>
            <Prose text={line} />
          </div>
        ))}
        {link && <a href={link.href}>{link.text}</a>}
      </div>
      {undo && <ActionButton {...undo}>Undo</ActionButton>}
    </Bar>
  );
}

function OutcomeBar(): View | null {
  const c = useRequestContext<SiteEnv>();
  const { refusal, confirmation = refusal ? undefined : takeConfirmation(c) } = c.env?.outcome ?? {};
  if (confirmation) return <Confirmed {...confirmation} />;
  if (!refusal) return null;
  return (
    <>
      {/* The address bar shows the form's action, and the page's script puts this in its place. */}
      <div hidden data-page-address={useUrlWith()} />
      {!refusal.isShown && (
        <Bar tone="bad">
          <div class="outcome-text">
            <RefusalText {...refusal} />
          </div>
        </Bar>
      )}
    </>
  );
}

/** Nests inside the site's layout. */
export const withOutcomeBar = jsxRenderer(({ children, Layout, ...options }) => (
  <Layout {...options}>
    {children}
    <OutcomeBar />
  </Layout>
));
