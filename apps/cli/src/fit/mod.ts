import { APIS, OPTIMIZERS, TASKS } from '@tare/schema';
import { type Command, Option } from 'commander';
import { globalOptions, secondsArgument, sizeArgument } from '../options.ts';
import { serverOption } from '../server.ts';
import { addSetupOptions } from '../setup-options.ts';

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];
const sourceOption = (): Option => new Option('--source <source>', 'take in simulated cards').choices(['simulated']);
const withVerify = (flags: string, description: string): Option =>
  new Option(flags, `with --verify: ${description}`).conflicts('server');

function addJobOptions(command: Command): Command {
  return command
    .optionsGroup('The job, in place of a file or to amend one:')
    .option('--name <text>', 'what to call it')
    .option('--grid <sides>', 'as in 512x512x512 or 512^3')
    .option('--array <array>', "as in '4 x float64' (shaped like the grid) or 300MiB; may be repeated", repeated)
    .option(
      '--fft <type>',
      'an in-place FFT over the grid: complex64, complex128, or float32 or float64 for a real one',
    )
    .option('--halo <planes>', "over several cards, what a slab keeps of each neighbour's (default: 1)")
    .option('--local-bytes-per-thread <size>', "a kernel's stack and local arrays, as in 16KiB")
    .option('--processes <count>', 'how many share one card')
    .option('--cards <count>', 'the like cards to spread it over, or auto for the fewest that hold it (default: 1)')
    .option('--api <api>', `${APIS.join(', ')} (default: the best one measured on each card)`)
    .optionsGroup('A language model:')
    .option('--model <model>', 'a name from `tare models`, a safetensors file or folder, a GGUF file, or a Hub id')
    .option('--parameters <count>', "a language model's size, as in 7B")
    .option('--config <file>', "a language model's Hugging Face config.json")
    .option('--precision <type>', "of the model's weights (default: its own, else float16)")
    .option('--context-length <tokens>', 'of each sequence, as in 32k (default: 4096)')
    .option('--batch <count>', 'sequences at once (default: 1)')
    .option('--task <task>', `${TASKS.join(', ')} (default: infer)`)
    .option('--cache-precision <type>', "infer, serve: of the attention cache (default: the model's)")
    .option('--memory-fraction <share>', 'serve: the share of the card that the server takes (default: 0.9)')
    .option('--checkpointing', "training: work each layer's activations out again, and keep fewer")
    .option('--mixed-precision', 'training: keep the weights in float32, and compute in 16 bits')
    .option('--optimizer <name>', `training: ${OPTIMIZERS.join(', ')} (default: adamw)`)
    .option('--lora-rank <rank>', 'lora, qlora: on all linear layers (default: 16)')
    .option('--split <way>', 'over several cards: layers, tensor or sharded (default: by the task)')
    .optionsGroup('Options:');
}

function addFit(program: Command): void {
  addSetupOptions(addJobOptions(program.command('fit')))
    .description('say which cards a job fits')
    .argument('[job]', 'a workload file, a Hugging Face config.json, or anything that --model takes')
    .addOption(new Option('--saved <name>', 'judge a saved workload'))
    .option('--card <text>', 'only the cards with this in their name')
    .option('--label <value>', 'of your own cards, only those of the hosts with this label, as KEY=VALUE', repeated)
    .option('--all', 'list the whole catalogue')
    .addOption(new Option('--reports <file>', "judge just this file's cards").conflicts('server'))
    .addOption(sourceOption())
    .addOption(serverOption())
    .addOption(new Option('--verify', 'make its allocations for real, on an idle card here').conflicts('server'))
    .addOption(withVerify('--force', 'use a busy card too, which can make its jobs run out of memory'))
    .addOption(withVerify('--software', 'use a software device'))
    .addOption(withVerify('--timeout <seconds>', 'the deadline of each step').argParser(secondsArgument))
    .addOption(withVerify('--simulate <file>', 'use the simulated card that this file describes'))
    .action(async (job, options, command) => {
      const { runFit } = await import('./fit.ts');
      await runFit(job, { ...options, ...globalOptions(command) });
    });
}

function addModels(program: Command): void {
  program
    .command('models')
    .description('list the models that `fit` knows by name')
    .addOption(serverOption())
    .action(async (options, command) => {
      await (await import('./models.ts')).runModels({ ...options, ...globalOptions(command) });
    });
}

function addRecord(program: Command): void {
  program
    .command('record')
    .description('run a job, and write a workload file from its peak GPU memory')
    .usage('[options] -- <command...>')
    .argument('<command...>')
    .option('--out <file>', 'the workload file (default: a new workload.yaml)')
    .option('--name <text>', 'what to call the job')
    .addOption(new Option('--api <api>', 'the API that the job uses').choices(APIS))
    .option('--simulate <file>', 'watch the simulated card that this file describes')
    .action(async (words, options, command) => {
      const { runRecord } = await import('./record.ts');
      await runRecord(words, { ...options, ...globalOptions(command) });
    });
}

function addTry(program: Command): void {
  program
    .command('try')
    .description("run a job on an idle card here that is shrunk to another card's size")
    .usage('(--as <card> | --memory <size> | --smallest) [options] -- <command...>')
    .argument('<command...>')
    .option('--as <card>', 'leave it the least that this card gives a job, as in "RTX 4090"')
    .option('--memory <size>', 'leave it this much usable memory, beside its bare context', sizeArgument)
    .option('--smallest', 'run it several times to find the least memory that it succeeds in, and write a workload')
    .option('--out <file>', 'with --smallest: the workload file (default: a new workload.yaml)')
    .option('--name <text>', 'with --smallest: what to call the job')
    .option('--device <id>', 'the card to shrink (default: the largest idle one)')
    .option('--force', 'use a busy card too, and keep the ballast when others come, which can make their jobs fail')
    .addOption(serverOption())
    .action(async (words, options, command) => {
      await (await import('./try/try.ts')).runTry(words, { ...options, ...globalOptions(command) });
    });
}

function addWorkloads(program: Command): void {
  const workloads = program.command('workloads').description("list, save and remove the team's workloads");
  workloads
    .command('list', { isDefault: true })
    .description('list the saved workloads')
    .addOption(serverOption())
    .action(async (options, command) => {
      await (await import('./workloads.ts')).runListWorkloads({ ...options, ...globalOptions(command) });
    });
  addJobOptions(workloads.command('save'))
    .description('save a workload under its name, for `tare buy` and `tare drift`')
    .argument('[job]', 'a workload file')
    .option('--replace', 'replace a saved workload of the same name')
    .addOption(serverOption())
    .action(async (job, options, command) => {
      await (await import('./workloads.ts')).runSave(job, { ...options, ...globalOptions(command) });
    });
  workloads
    .command('remove')
    .description('remove a saved workload')
    .argument('<name>')
    .addOption(serverOption())
    .action(async (name, options, command) => {
      await (await import('./workloads.ts')).runRemoveWorkload(name, { ...options, ...globalOptions(command) });
    });
}

function addBuy(program: Command): void {
  const buy = program
    .command('buy')
    .description('say what to buy for some saved workloads or the past jobs, and why')
    .argument('[workload...]', 'names of saved workloads (default: all)')
    .option('--card <text>', "an option of the shortlist, as in '2 x H200 NVL' or L40S; may be repeated", repeated)
    .option('--budget <amount>', "the most to spend on cards, as in 60k, in the team's currency")
    .option('--max-cards <count>', 'in an option (default: 8 with a shortlist, a budget or usage, else as saved)')
    .option('--sort <order>', 'price (the default), price-per-gib, bandwidth, fp64, matrix, link, power or card-hours')
    .addOption(new Option('--format <format>', 'print a file for a spreadsheet').choices(['csv']))
    .addOption(sourceOption())
    .addOption(serverOption())
    .optionsGroup('The long list:')
    .option('--vendor <name>', "only this vendor's cards")
    .option('--kind <kind>', 'only datacenter, workstation, desktop, laptop or system cards; may be repeated', repeated)
    .option('--search <text>', 'only the cards with this in their name')
    .option('--all', 'every row, and also the cards that do not suit the work')
    .optionsGroup('Past jobs:')
    .option('--from-usage', "take the lab's past jobs as the demand, with only the workloads that are named")
    .option('--since <date>', 'from this date (default: 30 days ago)')
    .option('--until <date>', 'up to this date')
    .option('--label <value>', 'on the hosts with this label, as KEY=VALUE', repeated)
    .option('--host <name>', 'on this host')
    .option('--model <text>', 'on cards of this model')
    .optionsGroup('Estimated cards:');
  addSetupOptions(buy).action(async (names, options, command) => {
    const { runBuy } = await import('./buy.ts');
    await runBuy(names, options, globalOptions(command));
  });
}

export function addFitCommands(program: Command): void {
  for (const add of [addFit, addModels, addRecord, addTry, addWorkloads, addBuy]) add(program);
}
