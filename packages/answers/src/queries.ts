import { agentsQuery } from './fleet/hosts.ts';
import { problemsQuery } from './problems/problems.ts';
import { compareQuery } from './query/compare.ts';
import type { QueryDeclaration } from './query/declaration.ts';
import { devicesQuery } from './query/devices.ts';
import { driftQuery } from './query/drift.ts';
import { historyQuery } from './query/history.ts';
import { rejectsQuery } from './query/rejects.ts';
import { importsQuery } from './record/imports.ts';
import { jobsQuery } from './usage/jobs.ts';
import { timelineQuery } from './usage/timeline.ts';
import { usageQuery } from './usage/usage.ts';

export const QUERIES: QueryDeclaration[] = [
  compareQuery,
  historyQuery,
  driftQuery,
  usageQuery,
  jobsQuery,
  timelineQuery,
  devicesQuery,
  agentsQuery,
  rejectsQuery,
  importsQuery,
  problemsQuery,
];
