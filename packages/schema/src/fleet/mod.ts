export * from './agent-name.ts';
export * from './clock.ts';
export * from './format-version.ts';
export * from './lasting-fault.ts';
export * from './link.ts';
export * from './messages.ts';
export * from './storable.ts';
export * from './usage.ts';
