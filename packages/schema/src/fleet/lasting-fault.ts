import type { Log } from './link.ts';

/** A fault that may last for days. It is logged when it starts, changes and ends, not at every retry. */
export class LastingFault {
  current: string | null = null;

  constructor(
    private readonly log: Log,
    private readonly recoveryMessage: string,
  ) {}

  raise(message: string): void {
    if (message !== this.current) this.log.error({}, message);
    this.current = message;
  }

  clear(): void {
    if (this.current !== null) this.log.info({}, this.recoveryMessage);
    this.current = null;
  }
}
