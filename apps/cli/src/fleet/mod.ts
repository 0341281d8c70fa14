import { parseAgentName } from '@tare/schema';
import { type Command, Option } from 'commander';
import { listArgument } from '../measure/options.ts';
import { secondsArgument } from '../options.ts';
import { addAgentOptions } from './agent-options.ts';
import { addCoordinatorOptions, addSiteOptions, DEMO_PORT, HOST_FLAG, portArgument } from './server-options.ts';

const waitArgument = (text: string): number => (Number.parseFloat(text) === 0 ? 0 : secondsArgument(text));

function addServiceCommands(program: Command): void {
  const up = program
    .command('up')
    .description('run the broker, the coordinator, the site and an agent for this machine')
    .option(HOST_FLAG, 'where the site and the broker listen', '127.0.0.1')
    .option('--no-agent', 'do not measure this machine')
    .action(async (_flags, command) => (await import('./serve.ts')).up(command));
  addAgentOptions(addCoordinatorOptions(addSiteOptions(up)));

  const coordinator = program
    .command('coordinator')
    .description("run the broker and store the agents' reports, with no site")
    .option(HOST_FLAG, 'where the broker listens', '127.0.0.1')
    .action(async (_flags, command) => (await import('./serve.ts')).coordinator(command));
  addCoordinatorOptions(coordinator);

  const web = program
    .command('web')
    .description('serve the site and the API over the store')
    .option(HOST_FLAG, 'where the site listens', '127.0.0.1')
    .action(async (_flags, command) => (await import('./serve.ts')).web(command));
  addSiteOptions(web);

  const agent = program
    .command('agent')
    .description("measure this machine's cards when they are idle, and send the reports to a coordinator")
    .requiredOption('--join <file>', 'the join file from `tare enroll`')
    .option('--once', 'measure now, and exit when every report has its receipt')
    .addOption(new Option('--flush', 'measure nothing: deliver the spool, and exit').conflicts('once'))
    .option('--wait <seconds>', 'how long --once and --flush wait for the receipts', waitArgument, 60)
    .option('--out <file>', 'with --once: also write the reports to this file')
    .action(async (_flags, command) => (await import('./agent.ts')).agent(command));
  addAgentOptions(agent);

  program
    .command('demo')
    .description('serve the site over a simulated fleet, in a temporary store of its own')
    .option(HOST_FLAG, 'where the site listens', '127.0.0.1')
    .option('--port <port>', "the site's port; 0 takes a free one", portArgument, DEMO_PORT)
    .action(async (_flags, command) => (await import('./demo.ts')).serveDemo(command));
}

function addAdminCommands(program: Command): void {
  program
    .command('enroll')
    .description('give a machine a credential of its own, in a join file')
    .argument('<name>', "the machine's name on the site")
    .requiredOption('--out <file>', 'where to write the join file')
    .option('--url <url>', 'where the agent reaches the broker, as in tls://tare.lab:7421 (a list takes commas)')
    .option('--replace', "give an enrolled agent a new join file, and end the old one's access")
    .action(async (name, _flags, command) => (await import('./access.ts')).runEnroll(parseAgentName(name), command));

  program
    .command('bundle')
    .description('pack this Tare with its Node, for Linux hosts that have neither Node nor a network')
    .option('--out <file>', 'a .tar.gz or .tar.xz (default: tare-VERSION-PLATFORM.tar.gz)')
    .action(async (_flags, command) => (await import('./bundle.ts')).bundle(command));

  program
    .command('revoke')
    .description("end an agent's access at once; its reports stay")
    .argument('<name>')
    .option('--retire', "also take the host and its cards out of today's totals")
    .action(async (name, _flags, command) => (await import('./access.ts')).runRevoke(parseAgentName(name), command));

  program
    .command('request')
    .description('ask agents to measure their cards as soon as those are idle')
    .argument('<name...>')
    .option('--only <probe>', 'run only these probes; inventory always runs', listArgument)
    .addOption(new Option('--cancel', 'take back the request that waits').conflicts('only'))
    .action(async (names, _flags, command) => (await import('./request.ts')).request(names, command));

  program
    .command('backup')
    .description('copy the store to one file and check the copy, while Tare goes on running')
    .argument('<file>')
    .action(async (file, _flags, command) => (await import('./backup.ts')).backup(file, command));
}

export function addFleetCommands(program: Command): void {
  addServiceCommands(program);
  addAdminCommands(program);
}
