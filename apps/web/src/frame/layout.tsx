import { TARE_VERSION } from '@tare/schema';
import { getCookie } from 'hono/cookie';
import type { Child } from 'hono/jsx';
import { jsxRenderer, useRequestContext } from 'hono/jsx-renderer';
import { useSignInPath } from './links.ts';
import type { View } from './parts.tsx';
import type { SiteEnv } from './routes.ts';

interface PageOptions {
  title: string;
  /** A line under the title. */
  lead?: Child;
  /** Links and buttons beside the title. */
  actions?: Child;
  /** The navigation's entry for a page that is not itself in it. */
  section?: string;
  /** The page shows simulated figures. It is also marked in the demo, and whenever its address asks for them. */
  simulated?: boolean;
}

declare module 'hono' {
  interface ContextRenderer {
    // biome-ignore lint/style/useShorthandFunctionType: only an interface merges with Hono's
    (content: string | Promise<string>, options: PageOptions): Response | Promise<Response>;
  }
}

const NAVIGATION: [path: string, label: string][] = [
  ['/', 'Overview'],
  ['/problems', 'Problems'],
  ['/compare', 'Compare'],
  ['/fleet', 'Fleet'],
  ['/usage', 'Usage'],
  ['/history', 'History'],
  ['/drift', 'Drift'],
  // Deciding, and feeding the store.
  ['/fit', 'Fit'],
  ['/buy', 'Buy'],
  ['/catalog', 'Catalogue'],
  ['/import', 'Import'],
];

function Session({ section }: { section: string }): View | null {
  if (!useRequestContext<SiteEnv>().var.admin)
    return section === '/login' ? null : <a href={useSignInPath()}>Sign in</a>;
  return (
    <form method="post" action="/logout">
      <button type="submit">Sign out</button>
    </form>
  );
}

function TopBar({ section }: { section: string }): View {
  return (
    <header class="top">
      <a class="brand" href="/">
        <img src="/assets/icon.svg" alt="" width="24" height="24" />
        Tare
      </a>
      <nav aria-label="Main">
        {NAVIGATION.map(([path, label]) => (
          <a href={path} aria-current={path === section ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div class="session">
        <button type="button" data-toggle-theme aria-label="Switch between light and dark">
          <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
            <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
            <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
          </svg>
        </button>
        <Session section={section} />
      </div>
    </header>
  );
}

export const layout = jsxRenderer(({ children, title, lead, actions, section, simulated }, c) => {
  const asked = c.req.queries('source')?.some((source) => /simulated/i.test(source));
  const isSimulated = simulated || asked || c.var.site.demo;
  const theme = getCookie(c, 'theme');
  return (
    <html lang="en" data-theme={theme === 'light' || theme === 'dark' ? theme : undefined}>
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title}${isSimulated ? ' (simulated)' : ''} · Tare`}</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/site.css" />
        <script type="module" src="/assets/site.js" />
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <TopBar section={section ?? c.req.path} />
        {isSimulated && (
          <aside class="simulated-banner" aria-label="Simulated data">
            <strong>Simulated data.</strong> Simulated figures come from modelled cards, not from real hardware.
          </aside>
        )}
        <main id="main">
          <div class="page-head">
            <div>
              <h1>{title}</h1>
              {lead && <p class="muted">{lead}</p>}
            </div>
            {actions && <div class="actions">{actions}</div>}
          </div>
          {children}
        </main>
        <footer>
          Tare {TARE_VERSION} · 1 MiB is 1,048,576 bytes, and “GB” on a card's box means GiB · Times are UTC ·{' '}
          <a href="/api/v1/openapi.json">API</a> · <a href="/metrics">Metrics</a>
        </footer>
      </body>
    </html>
  );
});
