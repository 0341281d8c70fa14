// A second machine joins by the site's own text. Hub and machine each get a network namespace, so this needs root.
import { execFileSync } from 'node:child_process';
import { copyFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Process, stopAll, until } from '../fleet/support/processes.ts';
import { launchBrowser } from '../support/browser.ts';
import { type PrintedStep, printedSteps } from '../support/printed.ts';
import { scratchDir, TARE_BIN } from '../support/tare.ts';

const SITE = 'http://127.0.0.1:7420';
const LIMIT_SECONDS = 240;

const ip = (words: string) => execFileSync('ip', words.split(' '));

/** A network of its own, a home folder, and a shell that knows nothing but its PATH. */
class AgentHost {
  readonly namespace: string;
  readonly home = scratchDir();

  constructor(
    name: string,
    private readonly path: string,
  ) {
    this.namespace = `tare-${name}-${process.pid}`;
  }

  private shell(script: string): [string, ...string[]] {
    const environment = ['env', '-i', '-C', this.home, `HOME=${this.home}`, `PATH=${this.path}`];
    return ['ip', 'netns', 'exec', this.namespace, ...environment, '/bin/sh', '-ec', script];
  }

  run(lines: string[]): string {
    const [program, ...args] = this.shell(lines.join('\n'));
    return execFileSync(program, args, { encoding: 'utf8' });
  }

  /** The last line goes on running. It takes the shell's place, so that a signal reaches it. */
  start(lines: string[]): Process {
    return new Process(this.shell([...lines.slice(0, -1), `exec ${lines.at(-1)}`].join('\n')));
  }
}

/** Programs that any Linux has, and the linker that PoCL calls. Neither Node nor Tare is among them. */
function barePath(): string {
  const bin = scratchDir();
  for (const program of ['tar', 'gzip', 'dirname', 'readlink', 'ld']) {
    symlinkSync(execFileSync('which', [program], { encoding: 'utf8' }).trim(), join(bin, program));
  }
  return bin;
}

const hub = new AgentHost('hub', process.env.PATH);
const gpuMachine = new AgentHost('gpu', barePath());
const namespaces: string[] = [];

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
  for (const { namespace } of [hub, gpuMachine]) {
    ip(`netns add ${namespace}`);
    namespaces.push(namespace);
  }
  ip(`link add eth0 netns ${hub.namespace} type veth peer eth0 netns ${gpuMachine.namespace}`);
  for (const [index, namespace] of namespaces.entries()) {
    ip(`-netns ${namespace} address add 10.77.0.${index + 1}/24 dev eth0`);
    for (const link of ['lo', 'eth0']) ip(`-netns ${namespace} link set ${link} up`);
  }
});
afterAll(async () => {
  await Promise.all([stopAll(), browser.close()]);
  for (const namespace of namespaces) ip(`netns delete ${namespace}`);
});

function getOnHub(path: string): string {
  return hub.run([`node --eval 'fetch("${SITE}${path}").then((answer) => answer.text()).then(console.log)'`]);
}

async function startOnHub(lines: string[]): Promise<Process> {
  const server = hub.start(lines);
  await until('the banner', () => server.stdout.includes('To add a machine'));
  return server;
}

async function stepsOnSite(): Promise<PrintedStep[]> {
  const page = await browser.newPage();
  await page.setContent(getOnHub('/fleet'));
  return printedSteps(page);
}

test('a machine with neither Node nor Tare joins a hub that was started with --data', async () => {
  const firstServer = await startOnHub([`node '${TARE_BIN}' up --no-agent --data 'lab data'`]);
  const [openBroker, makeFiles, startAgent, measure, importFile] = await stepsOnSite();

  expect(openBroker.text).toMatch(/listens on loopback.*Stop Tare, and start it again/);
  await firstServer.stop();
  const server = await startOnHub(openBroker.commands);
  expect((await stepsOnSite())[0]).toEqual(makeFiles);

  hub.run(makeFiles.commands);

  const [, ...files] = /Copy (\S+) and (\S+) there/.exec(startAgent.text);
  for (const file of files) copyFileSync(join(hub.home, file), join(gpuMachine.home, file));
  const agent = gpuMachine.start(startAgent.commands);

  // It has no GPU, so its report is of the CPU that stands in for one.
  const itemsOf = (path: string) => JSON.parse(getOnHub(`/api/v1/${path}`)).items;
  const patience = { timeout: LIMIT_SECONDS * 1000, interval: 2000 };
  await expect.poll(() => itemsOf('hosts'), patience).toMatchObject([{ name: 'lab-01', status: 'online' }]);
  await expect.poll(() => itemsOf('reports?host=lab-01'), patience).not.toEqual([]);
  expect(await agent.stop()).toBe(0);

  // The way for a machine that cannot join.
  const reportsBefore = itemsOf('reports').length;
  gpuMachine.run([...startAgent.commands.slice(0, -1), ...measure.commands]);
  const [, file] = /Copy (\S+) there/.exec(importFile.text);
  copyFileSync(join(gpuMachine.home, file), join(hub.home, file));
  hub.run(importFile.commands);
  expect(itemsOf('reports').length).toBeGreaterThan(reportsBefore);
  expect(await server.stop()).toBe(0);
});
