import { comparePage } from './compare.tsx';
import { decisionChangeRoutes } from './decision-changes.ts';
import { devicePage } from './device.tsx';
import { driftPage } from './drift.tsx';
import { fleetPages } from './fleet.tsx';
import { historyPage } from './history.tsx';
import { hostPage } from './host.tsx';
import { hostsPage } from './hosts.tsx';
import { overviewPage } from './overview.tsx';
import { problemsPage } from './problems.tsx';
import { reportPage } from './report.tsx';
import { storePage } from './store.tsx';

export const PAGES = [
  overviewPage,
  comparePage,
  hostsPage,
  fleetPages,
  hostPage,
  devicePage,
  decisionChangeRoutes,
  reportPage,
  historyPage,
  driftPage,
  storePage,
  problemsPage,
];
