export { describeOutcome } from '@tare/probes';
export { type AgentSettings, runAgent } from './agent.ts';
export { flushSpool, type OnceOptions, probeOnce } from './once.ts';
export { parseWindow } from './windows.ts';
