import type { ProbeOptions } from '@tare/probes';
import { APIS, type Api } from '@tare/schema';
import { type Command, InvalidArgumentError } from 'commander';
import { secondsArgument, sizeArgument } from '../options.ts';

/** An option that may be repeated, or take a list with commas. */
export function listArgument(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim().toLowerCase())];
}

function apiArgument(text: string, earlier: Api[] = []): Api[] {
  const names = listArgument(text, earlier);
  if (names.every((name): name is Api => APIS.some((api) => api === name))) return names;
  throw new InvalidArgumentError(`The APIs are ${APIS.join(', ')}.`);
}

function budgetArgument(text: string): number {
  const bytes = sizeArgument(text);
  if (bytes < 2 ** 20) throw new InvalidArgumentError('A budget is at least 1MiB.');
  return bytes;
}

function cardCountArgument(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number of cards from 1 to 9999.');
}

export function addProbeOptions(command: Command): Command {
  return command
    .option('--api <api>', `use only these APIs: ${APIS.join(', ')}`, apiArgument)
    .option('--only <probe>', 'run only these probes; inventory always runs', listArgument)
    .option('--budget <size>', 'hold at most this much, as in 512MiB', budgetArgument)
    .option('--software', 'probe software devices too, within 256MiB unless --budget says more')
    .option('--force', 'probe a busy card too, which can make its jobs run out of memory')
    .option('--parallel <cards>', 'measure at most this many cards at one time', cardCountArgument)
    .option('--timeout <seconds>', 'the deadline of each probe (default: 120)', secondsArgument)
    .option('--simulate <file>', 'probe the simulated card that this file describes');
}

interface ProbeFlags {
  api?: Api[];
  only?: string[];
  budget?: number;
  software?: boolean;
  force?: boolean;
  parallel?: number;
  timeout?: number;
  simulate?: string;
}

export function readProbeOptions(command: Command): ProbeOptions {
  const { api, only, budget, software, force, parallel, timeout, simulate } = command.opts<ProbeFlags>();
  return {
    apis: api,
    only,
    budgetBytes: budget,
    software,
    force,
    parallelCards: parallel,
    timeoutSeconds: timeout,
    simulateFile: simulate,
  };
}
