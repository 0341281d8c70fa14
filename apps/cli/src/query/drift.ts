import { countOf } from '@tare/analysis';
import {
  cardsByHost,
  type Drift,
  type DriftEvent,
  describeEventNotes,
  describeMoreHosts,
  describeUnchecked,
  UNNAMED_HOST,
  wholeNumber,
  whyNothingWasJudged,
} from '@tare/answers';
import type { Command } from 'commander';
import { printLine, printNote, printTable } from '../output.ts';
import { noteNothingMatches } from './ask.ts';

const HOSTS_SHOWN = 6;

/** One event that is listed alone names each of its cards. An older site's answer has only the first few. */
function cardLines({ id, kind, cards = [] }: DriftEvent, isAlone: boolean): string[] {
  if (kind === 'peer' || cards.length === 0) return [];
  const hosts = cardsByHost(cards).map(([host, own]) => ({
    name: host ?? UNNAMED_HOST,
    ids: own.map((card) => card.id),
  }));
  if (isAlone) return hosts.map(({ name, ids }) => `on ${name}: ${ids.join(', ')}`);
  const named = hosts.slice(0, HOSTS_SHOWN).map(({ name, ids }) => `${name} (${ids.length})`);
  return [`on ${named.join(', ')}${describeMoreHosts(hosts.length, HOSTS_SHOWN)}; --event ${id} lists the cards`];
}

function rowsOf(event: DriftEvent, isAlone: boolean): string[][] {
  const { verdict, at, source, message, stoppedWorkloads } = event;
  const { causes, fromPeers, alsoSeen } = describeEventNotes(event);
  const notes = [
    causes && `because of: ${causes}`,
    fromPeers,
    alsoSeen,
    stoppedWorkloads.length > 0 && `stopped fitting: ${stoppedWorkloads.join(', ')}`,
    ...cardLines(event, isAlone),
  ].filter(Boolean);
  return [[verdict, at.slice(0, 10), source, message], ...notes.map((note) => ['', '', '', `  ${note}`])];
}

export function printDrift({ items, regressions, checkedDevices }: Drift): void {
  printTable(items.flatMap((event) => rowsOf(event, items.length === 1)));
  const regressionCount = regressions.change + regressions.peer;
  printLine(`${countOf(regressionCount, 'regression')} among ${countOf(checkedDevices, 'device')}.`);
}

/** Makes `drift` a gate for a rollout. What it returns sets the exit status. */
export function addGate(command: Command): (answer: Drift) => void {
  command
    .description(`${command.description()}; exits 1 on a regression`)
    .option('--require <count>', 'also exit 1 unless at least this many devices were judged', (text) =>
      wholeNumber(text, 0, 1e9),
    );
  return (answer) => {
    const { items, checkedDevices, uncheckedDevices, judgedDevices = checkedDevices, total } = answer;
    const doubt = whyNothingWasJudged(answer);
    const { require: required = 0 } = command.opts<{ require?: number }>();
    if (uncheckedDevices > 0) printNote(describeUnchecked(uncheckedDevices));
    else if (checkedDevices === 0 && total === 0) noteNothingMatches();
    else if (doubt && total === 0) printNote(doubt);
    if (judgedDevices < required)
      printNote(`Too few to go by: ${countOf(judgedDevices, 'device')} judged, and ${required} required.`);
    if (items.some(({ verdict }) => verdict === 'regression') || judgedDevices < required) process.exitCode = 1;
  };
}
