// An entry of its own, since the rest of this package loads the schemas, which takes longer than a child's whole start.
import { type Child, startChild } from './child-process.ts';

const early: Child[] = [];

/**
 * Starts the monitor and one more child for the first `localMachine`, to boot while this process loads its own code.
 * They end with this process, and do not keep it alive.
 */
export function startChildrenEarly(): void {
  const monitor = startChild();
  // This loads the monitors. Whatever goes wrong shows again at the first real reading.
  monitor.call.readFaults().catch(() => {});
  early.push(monitor, startChild());
  for (const child of early) child.keepParentAlive(false);
}

/** The monitor comes first. */
export function takeEarlyChildren(): Child[] {
  for (const child of early) child.keepParentAlive(true);
  return early.splice(0);
}
