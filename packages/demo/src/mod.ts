export { planJobs } from './jobs.ts';
export { simulateFleet } from './simulate.ts';
export { simulateRecord } from './usage.ts';
