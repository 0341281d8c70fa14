// Installs the programs and libraries that the tests run against, on Debian and Ubuntu.
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fail, run, say, succeeds } from './shell.mjs';

/**
 * @typedef {object} Need
 * @property {string} name
 * @property {() => boolean} present
 * @property {string[]} packages Debian's names. The first that apt knows is taken.
 * @property {string} [onlyFile] Taken out of a package that, installed whole, would start a server on the network.
 */

/** @type {(program: string) => string[]} */
export const pathsOf = (program) =>
  [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'].map((folder) => join(folder, program)).filter(existsSync);

/** @type {(...names: string[]) => () => boolean} */
const program =
  (...names) =>
  () =>
    names.flatMap(pathsOf).length > 0;

/** @type {(name: string) => () => boolean} */
const library = (name) => () => succeeds([process.execPath, '--eval', `require('koffi').load('${name}')`]);

/** Each is the name of a program and of its package. The first is the smallest and the fastest. */
const CHROMIUMS = ['chromium-headless-shell', 'chromium', 'chromium-browser'];

/** @type {Need[]} */
export const TEST_NEEDS = [
  { name: 'nats-server', present: program('nats-server'), packages: ['nats-server'], onlyFile: 'usr/sbin/nats-server' },
  {
    name: 'promtool',
    present: program('promtool'),
    packages: ['promtool', 'prometheus'],
    onlyFile: 'usr/bin/promtool',
  },
  { name: 'a C compiler', present: program('cc'), packages: ['gcc'] },
  { name: "the C library's headers", present: () => existsSync('/usr/include/stdio.h'), packages: ['libc6-dev'] },
  { name: 'OpenSSL', present: program('openssl'), packages: ['openssl'] },
  { name: 'Chromium', present: program(...CHROMIUMS), packages: CHROMIUMS },
  { name: 'the Vulkan loader', present: library('libvulkan.so.1'), packages: ['libvulkan1'] },
  { name: 'the OpenCL loader', present: library('libOpenCL.so.1'), packages: ['ocl-icd-libopencl1'] },
  { name: 'PoCL', present: () => existsSync('/etc/OpenCL/vendors/pocl.icd'), packages: ['pocl-opencl-icd'] },
];

/** @type {Need[]} */
export const COMPILER_NEEDS = ['g++', 'make', 'python3'].map((name) => ({
  name,
  present: program(name),
  packages: [name],
}));

const SUDO = process.getuid?.() === 0 ? [] : ['sudo'];
const APT_INSTALL =
  'env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -o Dpkg::Use-Pty=0'.split(' ');

/** @type {(command: string[], cwd?: string) => void} */
const announceAndRun = (command, cwd) => {
  say(`  ${command.join(' ')}`);
  // dpkg's progress runs to a thousand lines, and its errors come on standard error.
  if (!run(command, { cwd, stdio: ['inherit', 'ignore', 2] })) fail('That command failed, so the tests cannot run.');
};

/** @type {(need: Need) => string} */
const packageOf = ({ name, packages }) =>
  packages.find((candidate) => succeeds(['apt-get', 'download', '--print-uris', candidate])) ??
  fail(`apt has no package for ${name}. Install it yourself, and run npm test again.`);

/** @type {(debianPackage: string, file: string) => void} */
const installOneFile = (debianPackage, file) => {
  const folder = mkdtempSync(join(tmpdir(), 'tare-deb-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  say(`Taking only the program from ${debianPackage}, so that no service is set up:`);
  announceAndRun(['apt-get', 'download', '-qq', '-o', 'APT::Sandbox::User=root', debianPackage], folder);
  announceAndRun(['dpkg-deb', '--extract', ...readdirSync(folder), '.'], folder);
  announceAndRun([...SUDO, 'install', file, '/usr/local/bin'], folder);
};

/** @type {(needs: Need[]) => void} */
export const installSystemPackages = (needs) => {
  const missing = needs.filter((need) => !need.present());
  if (missing.length === 0) return;
  const lack = `The tests need ${missing.map((need) => need.name).join(', ')}`;
  if (!program('apt-get')()) {
    fail(`${lack}. They run on Linux, and install these themselves only on Debian and Ubuntu: see docs/install.md.`);
  }
  say(`${lack}. Installing from this system's packages${SUDO.length > 0 ? ', through sudo' : ''}:`);
  if (!run([...SUDO, 'true'])) {
    fail('That takes root, which sudo did not give. Ask an administrator for the packages in docs/install.md.');
  }

  // One unreachable third-party source fails the update, although the packages can still be had.
  say(`  ${[...SUDO, 'apt-get update -qq'].join(' ')}`);
  run([...SUDO, 'apt-get', 'update', '-qq']);
  const whole = missing.filter((need) => !need.onlyFile).map(packageOf);
  if (whole.length > 0) announceAndRun([...SUDO, ...APT_INSTALL, ...whole]);
  for (const need of missing) if (need.onlyFile) installOneFile(packageOf(need), need.onlyFile);
};
