import { LastingFault } from './fleet/lasting-fault.ts';
import type { ReportAge } from './fleet/link.ts';
import type { AgentNotice } from './fleet/messages.ts';

/** @deprecated Use `LastingFault`. */
export const Problem = LastingFault;
/** @deprecated Use `LastingFault`. */
export type Problem = LastingFault;
/** @deprecated Use `ReportAge`. */
export type Age = ReportAge;
/** @deprecated Use `AgentNotice`. */
export type Notice = AgentNotice;
