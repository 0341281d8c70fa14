export * from './bodies.ts';
export { deviceKeyOf, isGlobalId, machineOf, setupOf } from './identity.ts';
export * from './selection.ts';
