import { type Command, InvalidArgumentError, Option } from 'commander';
import { listArgument } from '../measure/options.ts';

export const HOST_FLAG = '--host <address>';

export const DEMO_PORT = 7430;

export interface SiteFlags {
  host: string;
  port: number;
  private?: boolean;
  allowHost?: string[];
}

export interface CoordinatorFlags {
  host: string;
  natsHost?: string;
  natsPort: number;
  tlsCert?: string;
  tlsKey?: string;
  tlsCa?: string;
  natsUrl?: string;
  natsReplicas: number;
  natsReload?: string;
  rateLimit: number;
  webhook?: string;
  /** Both in days. */
  keepSamples: number;
  keepUsage: number;
  webhookFormat?: 'json' | 'slack' | 'discord' | 'teams';
}

function wholeNumberArgument(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

const DAYS_OF_UNIT: Record<string, number> = { d: 1, w: 7, y: 365 };

/** A bare number is refused, since a guess at its unit could delete years. */
function daysArgument(text: string): number {
  const [, digits, unit = ''] = /^(\d+)\s*(d|days?|w|weeks?|y|years?)$/.exec(text.trim().toLowerCase()) ?? [];
  const days = Number(digits) * (DAYS_OF_UNIT[unit.charAt(0)] ?? Number.NaN);
  if (days >= 1 && days <= 100 * 365) return days;
  throw new InvalidArgumentError('Give whole days, weeks or years from 1d to 100y, as in 30d, 12w or 5y.');
}

function keepOption(flag: string, description: string, preset: string): Option {
  return new Option(`${flag} <age>`, description).default(daysArgument(preset), preset).argParser(daysArgument);
}

export const portArgument = wholeNumberArgument(0, 65_535);

export function addSiteOptions(command: Command): Command {
  return command
    .optionsGroup('Site:')
    .option('--port <port>', "the site's port; 0 takes a free one", portArgument, 7420)
    .option('--private', 'ask for the admin token before showing anything')
    .option('--allow-host <name>', 'answer to this host name too, as behind a proxy; may be repeated', listArgument);
}

export function addCoordinatorOptions(command: Command): Command {
  const external = new Option(
    '--nats-url <url>',
    'use this NATS server or cluster, and start none (a list takes commas)',
  );
  return (
    command
      .optionsGroup('Coordinator:')
      .option('--nats-host <address>', 'where the broker listens, if not at --host')
      // Not NATS's own 4222, where the service of Debian's package already listens.
      .option('--nats-port <port>', "the broker's port; 0 takes a free one", portArgument, 7421)
      .option('--tls-cert <file>', "the broker's certificate, which turns TLS on")
      .option('--tls-key <file>', "the certificate's key")
      .option('--tls-ca <file>', "the authority that signed the broker's certificate, for join files to carry")
      .addOption(external.conflicts(['natsHost', 'natsPort', 'tlsCert', 'tlsKey']))
      .option('--nats-replicas <count>', 'with --nats-url: copies of the stream', wholeNumberArgument(1, 5), 1)
      .option('--nats-reload <command>', 'with --nats-url: a shell command to run when the list of users changes')
      .option('--rate-limit <count>', 'reports a minute from one agent', wholeNumberArgument(1, 1e9), 1000)
      .addOption(keepOption('--keep-samples', 'how long to keep usage by five minutes', '30d'))
      .addOption(keepOption('--keep-usage', 'how long to keep usage by the hour, and jobs', '5y'))
      .addOption(new Option('--webhook <url>', 'post each new problem here').env('TARE_WEBHOOK'))
      .addOption(
        new Option('--webhook-format <name>', 'its body, if the address does not tell').choices([
          'json',
          'slack',
          'discord',
          'teams',
        ]),
      )
  );
}
