import type { Command } from 'commander';
import { globalOptions } from '../options.ts';
import { serverOption } from '../server.ts';
import { addSetupOptions } from '../setup-options.ts';
import { addQuoteCommands } from './quote-commands.ts';

export function addCatalogCommands(program: Command): void {
  program
    .command('import')
    .description("store report files, exports and vendor tools' dumps, whose format is found from the content")
    .argument('<file...>', 'or - for standard input')
    .option('--dry-run', 'show what the files hold, and store nothing')
    .option('--anonymize', 'strip host names, user names, serials and UUIDs')
    .action(async (paths, options, command) => {
      const { runImport } = await import('./import.ts');
      await runImport(paths, { ...options, ...globalOptions(command) });
    });

  const catalog = program.command('catalog').description("look cards up, and keep your team's cards and quotes");
  addSetupOptions(catalog.command('list', { isDefault: true }))
    .description('list cards with their usable memory, measured or estimated')
    .argument('[words...]', "of a card's name")
    .option('--vendor <name>', 'nvidia, amd, intel or apple')
    .option('--segment <name>', 'datacenter, workstation, desktop, laptop or system')
    .option('--origin <name>', 'built-in, corrected or team')
    .option('--api <name>', 'cuda, opencl or webgpu')
    .option('--sort <key>', 'name, memory, usable, bandwidth, fp64, matrix, power or price; descending after a minus')
    .addOption(serverOption())
    .action(async (words: string[], { server, ...query }, command) => {
      const { runListCards } = await import('./cards.ts');
      await runListCards({ ...query, search: words.join(' ') }, { server, ...globalOptions(command) });
    });
  addSetupOptions(catalog.command('show'))
    .description("show one card's figures with their sources, and the reasoning of its estimate")
    .argument('<card...>', 'its name or id')
    .option('--api <name>', 'cuda, opencl or webgpu')
    .addOption(serverOption())
    .action(async (words: string[], { server, ...query }, command) => {
      const { runShow } = await import('./cards.ts');
      await runShow(words.join(' '), query, { server, ...globalOptions(command) });
    });
  catalog
    .command('import')
    .description('add cards, names and quotes from a CSV file')
    .argument('<file>')
    .action(async (path, _, command) => (await import('./entries.ts')).runLoad(path, globalOptions(command)));
  catalog
    .command('export')
    .description("print your team's cards, names and quotes as CSV")
    .action(async (_, command) => (await import('./entries.ts')).runExport(globalOptions(command)));
  catalog
    .command('remove')
    .description('remove a card of your own, or undo your changes to a built-in one')
    .argument('<card...>', 'its name or id')
    .action(async (words: string[], _, command) => {
      const { runRemoveCard } = await import('./entries.ts');
      runRemoveCard(words.join(' '), globalOptions(command));
    });
  addQuoteCommands(program);
}
