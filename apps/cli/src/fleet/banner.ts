import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { printJson, printLine } from '../output.ts';
import { isLoopback, outsideUrls } from './addresses.ts';
import { commandLine } from './invocation.ts';
import { HOW_TO_GET_NATS } from './nats-settings.ts';
import type { SiteFlags } from './server-options.ts';

/** A part that this process does not run is left out. */
interface Started {
  url?: string;
  adminTokenFile?: string;
  /** Empty where no nats-server was found. */
  natsUrls?: string[];
  /** The name of this machine's agent. */
  agent?: string;
}

/** Nothing for a site on loopback. */
export function exposureLines(url: string, flags: Pick<SiteFlags, 'host' | 'private'>): string[] {
  const urls = outsideUrls(flags.host, url);
  if (urls.length === 0) return [];
  return [
    `It listens on ${flags.host}, so other machines reach it at ${urls.join(' or ')}`,
    flags.private
      ? 'Reading it needs the admin token, which travels unencrypted over plain HTTP.'
      : 'Anyone who reaches it can read the site, with no token.',
  ];
}

function siteLines(url: string, adminTokenFile: string | undefined, flags: SiteFlags): string[] {
  const exposure = exposureLines(url, flags);
  return [
    `Tare is at ${url}${exposure.length > 0 && isLoopback(url) ? ' on this machine' : ''}`,
    ...exposure,
    ...(exposure.length > 0 && !flags.private ? ['To ask readers for the token too, start with --private.'] : []),
    `The admin token is in ${adminTokenFile}`,
  ];
}

function fleetLines(dataDir: string, natsUrls: string[]): string[] {
  const enroll = commandLine(dataDir, 'enroll NAME --out FILE');
  if (natsUrls.length === 0) {
    return [
      'No nats-server was found, so Tare serves this machine alone.',
      `To add a fleet, ${HOW_TO_GET_NATS}, start Tare again with --nats-host 0.0.0.0, and run ${enroll}`,
    ];
  }
  const first = natsUrls.every(isLoopback) ? 'start with --nats-host 0.0.0.0, then run ' : '';
  return [`Agents connect to ${natsUrls.join(', ')}`, `To add a machine: ${first}${enroll}`];
}

/** Printed once everything listens, so a script may wait for it. */
export function printBanner(command: Command, started: Started): void {
  const { dataDir, json } = globalOptions(command);
  const { url, adminTokenFile, natsUrls, agent } = started;
  if (json) {
    printJson({ ...started, dataDir });
    return;
  }
  const lines = [
    ...(url ? siteLines(url, adminTokenFile, command.opts<SiteFlags>()) : []),
    ...(natsUrls ? fleetLines(dataDir, natsUrls) : []),
    ...(agent ? [`This machine is ${agent}. Its reports appear on the site as they are measured.`] : []),
  ];
  for (const line of lines) printLine(line);
}
