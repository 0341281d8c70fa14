export { type AddedReports, type Arrival, addArrivals, addReports, type ReportSender } from './add.ts';
export * from './imports.ts';
export * from './list.ts';
export * from './notices.ts';
