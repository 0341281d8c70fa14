import { newRoutes } from '../frame/mod.ts';
import { catalogApi } from './api.ts';
import { cardChangeRoutes } from './card-changes.ts';
import { cardRoutes } from './card-page.tsx';
import { importRoutes } from './import-page.tsx';
import { importsRoutes } from './imports-page.tsx';
import { listRoutes } from './list-page.tsx';
import { quoteRoutes } from './quote-form.tsx';
import { quotesApi } from './quotes-api.ts';
import { teamChangeRoutes } from './team-changes.ts';
import { teamRoutes } from './team-page.tsx';

export const catalogRoutes = newRoutes();
for (const routes of [
  catalogApi,
  quotesApi,
  listRoutes,
  teamRoutes,
  quoteRoutes,
  cardRoutes,
  cardChangeRoutes,
  teamChangeRoutes,
  importRoutes,
  importsRoutes,
])
  catalogRoutes.route('/', routes);
