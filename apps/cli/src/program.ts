import { parseArgs } from 'node:util';
import { InputError, messageOf, OperationError, TARE_VERSION } from '@tare/schema';
import { Command, CommanderError } from 'commander';
import { addCatalogCommands } from './catalog/mod.ts';
import { addFitCommands } from './fit/mod.ts';
import { addFleetCommands } from './fleet/mod.ts';
import { addMeasureCommands } from './measure/mod.ts';
import { printNote } from './output.ts';

const program = new Command('tare')
  .description("Measures how much of a GPU's advertised memory a program can really use.")
  .version(TARE_VERSION)
  .option('--data <dir>', 'where Tare keeps its state (or TARE_DATA; default: ~/.tare)')
  .option('--json', 'print JSON alone on standard output')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

// Each command imports its work when it runs, so that a probe or an idle agent never loads the site.
for (const add of [addMeasureCommands, addFleetCommands, addCatalogCommands, addFitCommands]) {
  add(program);
}

// The queries' flags follow from their declarations, which bring the store with them.
const [asked] = parseArgs({ options: { data: { type: 'string' } }, strict: false }).positionals;
if (!program.commands.some((command) => command.name() === asked)) {
  (await import('./query/mod.ts')).addQueryCommands(program);
}

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit(0);
  throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof InputError || error instanceof OperationError) {
    printNote(`tare: ${error.message}`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  } else if (/^SQLITE_(CORRUPT|NOTADB)/.test(`${(error as NodeJS.ErrnoException).code}`)) {
    printNote(`tare: the store is damaged (${messageOf(error)}): \`tare check\` says what can be done`);
    process.exitCode = 1;
  } else {
    throw error;
  }
}
