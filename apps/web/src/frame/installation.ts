/** Whether an agent on another machine can reach this install's broker. */
export type BrokerSetup =
  | { state: 'open' }
  /** `restart` is the command line that serves this site again, with the broker open to other machines. */
  | { state: 'loopback' | 'not-installed'; restart: string; omitsWebhook: boolean }
  /** The admin's own NATS server, which Tare knows by a loopback address. */
  | { state: 'external-on-loopback' }
  /** The coordinator is another process, or none runs. */
  | { state: 'unknown' };

/** How Tare is run on the machine that serves the site. Each part of a command is quoted for a shell already. */
export interface Installation {
  /** `tare` where that is on the PATH, and else the words that run this copy. */
  program: string;
  /** `--data DIR`, or nothing for the default folder. */
  dataOption: string;
  adminTokenFile: string;
  /** `tare demo`, on a port that this site does not hold. */
  demoCommand: string;
  broker: BrokerSetup;
}

export const DEFAULT_INSTALLATION: Installation = {
  program: 'tare',
  dataOption: '',
  adminTokenFile: '~/.tare/admin-token',
  demoCommand: 'tare demo',
  broker: { state: 'unknown' },
};

/** These work on the cards of the machine where they are typed, and need no store. */
const GPU_HOST_COMMAND = /^tare (agent|doctor|probe|try|fit --verify)\b/;

/**
 * A command as it must be typed on this install. One for a GPU host stays as it is, since "Add a machine" puts `tare`
 * on the PATH there, unless that host is the hub.
 */
export function commandFor({ program, dataOption }: Installation, command: string, hostIsHub = false): string {
  if (!command.startsWith('tare ')) return command;
  const words = command.slice('tare '.length);
  if (GPU_HOST_COMMAND.test(command)) return hostIsHub ? `${program} ${words}` : command;
  if (command.startsWith('tare bundle')) return `${program} ${words}`;
  return [program, words, dataOption].filter(Boolean).join(' ');
}
