// Writes the migration for a change of tables. Given no name, drizzle-kit would make one up, such as 0005_busy_hulk.
import { fail, run } from './shell.mjs';

const [, name] = /^--name[ =]([a-z][a-z0-9_]*)$/.exec(process.argv.slice(2).join(' ')) ?? [];
if (!name) fail('Say what the migration does, as in: npm run generate -w packages/store -- --name host_labels');
if (!run(['drizzle-kit', 'generate', '--name', name], { cwd: process.cwd() })) process.exitCode = 1;
