// How to type a command so that it reaches this copy of Tare and this data folder.
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** npm puts folders in node_modules on the PATH of what it runs, and the user's shell has none of them. */
function tareOnPath(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const found = folders.map((folder) => join(folder, 'tare')).find(existsSync);
  return found && realpathSync(found);
}

/** A clone that runs by `npm start` has no `tare` on the PATH, nor has a bundle that was only unpacked. */
export function programWords(): string {
  const script = realpathSync(process.argv[1] as string);
  const besideNode = dirname(process.execPath);
  const isBundle = script === join(besideNode, 'apps/cli/dist/tare.js');
  const program = isBundle ? join(besideNode, 'tare') : script;
  if (tareOnPath() === program) return 'tare';
  return isBundle ? shellWord(program) : `node ${shellWord(script)}`;
}

export function dataOption(dataDir: string): string {
  const isDefault = dataDir === join(homedir(), '.tare') && !process.env.TARE_DATA;
  return isDefault ? '' : `--data ${shellWord(dataDir)}`;
}

/** A whole command line, from words such as `enroll NAME --out FILE`. */
export function commandLine(dataDir: string, words: string): string {
  return [programWords(), words, dataOption(dataDir)].filter(Boolean).join(' ');
}

/** The arguments less these options, each of which takes a value. */
export function withoutOptions(args: string[], flags: string[]): string[] {
  return args.filter((arg, index) => {
    const isFlag = flags.includes(arg.split('=')[0] as string);
    const isValue = flags.includes(args[index - 1] ?? '');
    return !isFlag && !isValue;
  });
}
