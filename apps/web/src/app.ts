import { TARE_VERSION } from '@tare/schema';
import type { MiddlewareHandler } from 'hono';
import { except } from 'hono/combine';
import { compress } from 'hono/compress';
import { secureHeaders } from 'hono/secure-headers';
import { guard, loginRoutes } from './access/mod.ts';
import { textBody } from './api/body.ts';
import { fleetApi } from './api/fleet.ts';
import { queryApi } from './api/queries.ts';
import { reportApi } from './api/reports.ts';
import { assetRoutes } from './assets.ts';
import { buyRoutes } from './buy/mod.ts';
import { catalogRoutes } from './catalog/mod.ts';
import { fitRoutes } from './fit/mod.ts';
import { showError, showNotFound } from './frame/errors.tsx';
import { layout } from './frame/layout.tsx';
import { newRoutes, type Routes, type Site, type SiteEnv } from './frame/mod.ts';
import { PAGES } from './pages/mod.ts';
import { usageRoutes } from './usage/mod.ts';

const ROUTES: Routes[] = [
  assetRoutes,
  loginRoutes,
  reportApi,
  queryApi,
  fleetApi,
  ...PAGES,
  // Pages and their API routes.
  usageRoutes,
  fitRoutes,
  buyRoutes,
  catalogRoutes,
];

/** Their body is a file, with a limit of its own, which the importers decode. */
const FILE_ROUTES = ['/api/v1/import', '/api/v1/catalog'];

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    // The charts carry their own style element.
    styleSrc: ["'self'", "'unsafe-inline'"],
    baseUri: ["'none'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
  // With no referrer at all, a browser also hides the origin of the site's own forms.
  referrerPolicy: 'same-origin',
  // Whether a name is HTTPS only is for the proxy that serves it to say.
  strictTransportSecurity: false,
  // Browsers complain of these two on plain HTTP anywhere but on loopback.
  crossOriginOpenerPolicy: false,
  originAgentCluster: false,
});

/** Without `handOver`, it answers every request on the caller's thread. */
export function createApp(site: Site, handOver?: MiddlewareHandler<SiteEnv>): Routes {
  const app = newRoutes();
  app.use(async (c, next) => {
    c.set('site', site);
    c.set('store', site.store);
    c.set('app', app);
    await next();
  });
  app.use(HEADERS, layout, guard);
  if (handOver) app.use(handOver);
  app.use('/assets/*', compress());
  app.use('/api/*', except(FILE_ROUTES, textBody));
  app.get('/healthz', (c) => c.json({ status: 'ok', version: TARE_VERSION }));
  for (const routes of ROUTES) app.route('/', routes);
  app.openAPIRegistry.registerComponent('securitySchemes', 'adminToken', { type: 'http', scheme: 'bearer' });
  app.doc31('/api/v1/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'Tare', version: TARE_VERSION, description: 'Sizes are whole bytes, and times ISO 8601 in UTC.' },
    security: site.privateReads ? [{ adminToken: [] }] : [],
  });
  app.notFound(showNotFound);
  app.onError(showError);
  return app;
}
