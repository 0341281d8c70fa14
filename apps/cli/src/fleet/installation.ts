// What the site must know of this process to print commands that work.
import { adminTokenFile } from '@tare/coordinator';
import type { BrokerSetup, Installation } from '@tare/web';
import { isLoopback } from './addresses.ts';
import { commandLine, dataOption, programWords, shellWord, withoutOptions } from './invocation.ts';
import { type CoordinatorFlags, DEMO_PORT } from './server-options.ts';

/** `natsUrls` is empty where no nats-server was found. */
export function describeBroker(dataDir: string, flags: CoordinatorFlags, natsUrls: string[]): BrokerSetup {
  if (!natsUrls.every(isLoopback)) return { state: 'open' };
  if (flags.natsUrl) return { state: 'external-on-loopback' };
  // A webhook's address is a secret, and anyone may be able to read the site.
  const args = withoutOptions(process.argv.slice(2), ['--data', '--nats-host', '--webhook']);
  return {
    state: natsUrls.length === 0 ? 'not-installed' : 'loopback',
    restart: commandLine(dataDir, `${args.map(shellWord).join(' ')} --nats-host 0.0.0.0`),
    omitsWebhook: flags.webhook !== undefined,
  };
}

export function describeInstallation(dataDir: string, sitePort: number, broker: BrokerSetup): Installation {
  const program = programWords();
  return {
    program,
    dataOption: dataOption(dataDir),
    adminTokenFile: shellWord(adminTokenFile(dataDir)),
    demoCommand: `${program} demo${sitePort === DEMO_PORT ? ' --port 0' : ''}`,
    broker,
  };
}
