import { newRoutes } from '../frame/mod.ts';
import { buyApi } from './api.ts';
import { buyPage } from './buy-page.tsx';
import { workloadChangeRoutes } from './workload-changes.ts';

export const buyRoutes = newRoutes();

for (const routes of [buyPage, workloadChangeRoutes, buyApi]) buyRoutes.route('/', routes);
