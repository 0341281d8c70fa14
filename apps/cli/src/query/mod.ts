import { exportQuerySchema, QUERIES, type QueryDeclaration } from '@tare/answers';
import { type Command, Option } from 'commander';
import { serverOption } from '../server.ts';
import { askAndPrint, type Printer, printColumns } from './ask.ts';
import { printComparison } from './compare.ts';
import { printDevices } from './devices.ts';
import { addGate, printDrift } from './drift.ts';
import { writeExport } from './export.ts';
import { addParameterFlags } from './flags.ts';
import { printHistory } from './history.ts';
import { addAcknowledgeCommand, addProblemGate, printProblems } from './problems.ts';
import { addRecordCommands, printImports } from './record.ts';
import { printHosts, printRejects } from './status.ts';
import { addJobCommands, printJobs, printTimeline, printUsage } from './usage.ts';

/** A query that is not here prints its items' plain fields. */
const PRINTERS: Record<string, Printer> = {
  compare: printComparison,
  history: printHistory,
  drift: printDrift,
  usage: printUsage,
  jobs: printJobs,
  timeline: printTimeline,
  devices: printDevices,
  imports: printImports,
  hosts: printHosts,
  rejects: printRejects,
  problems: printProblems,
};

/** The queries whose answer sets the exit status. Each may add options of its own. */
const GATES: Record<string, (command: Command) => Printer> = { drift: addGate, problems: addProblemGate };

function addQuery(program: Command, query: QueryDeclaration): void {
  const { name, summary, parameters, csv } = query;
  const command = program
    .command(name)
    .description(summary.replace(/^./, (letter) => letter.toLowerCase()))
    .addOption(
      new Option('--format <format>', 'what to print')
        .choices(['table', 'json', ...(csv ? ['csv'] : [])])
        .default('table'),
    )
    .addOption(serverOption());
  const gate = GATES[name]?.(command);
  addParameterFlags(command, parameters).action(async () => {
    const answer = await askAndPrint(command, query, PRINTERS[name] ?? printColumns);
    gate?.(answer as never);
  });
}

export function addQueryCommands(program: Command): void {
  for (const query of QUERIES) addQuery(program, query);
  addRecordCommands(program);
  addJobCommands(program);
  addAcknowledgeCommand(program);

  const exporting = program
    .command('export')
    .description('write reports to standard output, the oldest first')
    .addOption(new Option('--format <format>', 'what to print').choices(['jsonl', 'csv']).default('jsonl'))
    .option('--anonymize', 'strip host names, user names, serials and UUIDs')
    .addOption(serverOption());
  addParameterFlags(exporting, exportQuerySchema).action(() => writeExport(exporting));
}
