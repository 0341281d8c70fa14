// Nothing here loads native code: that happens only in child.ts.
export { ChildEndedError } from './child-process.ts';
export * from './deprecated.ts';
export * from './device.ts';
export * from './identity.ts';
export * from './kernels.ts';
export * from './local-machine.ts';
export type * from './machine.ts';
export { machineId } from './machine-id.ts';
export * from './matrix.ts';
export { driverUseCounts } from './monitors/driver-users.ts';
export { readText } from './monitors/files.ts';
export type { CardReading, CardUsage, Load, XidEvent } from './monitors/monitor.ts';
export type { ProcessFacts } from './monitors/processes.ts';
export * from './simulated/card.ts';
export * from './simulated/machine.ts';
