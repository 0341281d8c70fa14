// What the site and the banner print is typed into a shell as it stands, on an install whose data folder is not the default.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { launchBrowser, openPage } from './support/browser.ts';
import { printedSteps, typeInShell } from './support/printed.ts';
import { cardReport } from './support/reports.ts';
import { scratchDir, startTare } from './support/tare.ts';

const WEBHOOK = 'http://127.0.0.1:9/a-secret-path';
const home = scratchDir();
const dataDir = join(home, "the lab's data");
// The user's shell has no TARE_DATA, and no `tare` on its PATH.
const shell = { cwd: home, env: { PATH: process.env.PATH, HOME: home } };

async function serve(...args: string[]) {
  const server = startTare([...args, '--port', '0', '--data', dataDir]);
  await vi.waitFor(() => expect(server.output.stdout).toContain('admin token is in'), { timeout: 60_000 });
  const stop = () => {
    server.child.kill();
    return server.done;
  };
  return { url: /http:\S+/.exec(server.output.stdout)[0], output: server.output, stop };
}

let browser: Browser;
let hub: Awaited<ReturnType<typeof serve>>;
beforeAll(async () => {
  mkdirSync(dataDir);
  [browser, hub] = await Promise.all([
    launchBrowser(),
    serve('up', '--no-agent', '--nats-port', '0', '--webhook', WEBHOOK),
  ]);
});
afterAll(() => Promise.all([browser.close(), hub.stop()]));

const itemsOf = async (path: string) => (await (await fetch(`${hub.url}/api/v1/${path}`)).json()).items;

test("the site's import and enroll reach the store that it shows", async () => {
  const page = await openPage(browser, hub.url);
  await page.goto('/fleet');
  const commands = (await printedSteps(page)).flatMap((step) => step.commands);
  const printed = (name: string) => commands.find((command) => command.includes(` ${name} `));

  writeFileSync(join(home, 'loaner.json'), JSON.stringify([cardReport({ host: 'loaner' })]));
  await typeInShell(printed('import'), shell);
  expect(await itemsOf('devices')).toMatchObject([{ host: 'loaner' }]);

  await typeInShell(printed('enroll'), shell);
  expect(await itemsOf('hosts')).toMatchObject([{ name: 'lab-01', status: 'new' }]);
});

test('"Add a machine" opens a broker that is on loopback first, and keeps the webhook secret', async () => {
  const page = await openPage(browser, hub.url);
  await page.goto('/fleet');
  const [first, ...others] = await printedSteps(page);
  expect(first.text).toMatch(/listens on loopback.*with your webhook/);
  expect(first.commands).toEqual([
    expect.stringMatching(/ up --no-agent --nats-port 0 --port 0 --nats-host 0\.0\.0\.0 --data /),
  ]);
  expect(others.map(({ title }) => title)).toContainEqual(expect.stringContaining('install Tare'));
  expect(await page.content()).not.toContain('a-secret-path');
});

test('the sign-in page names the token of this install', async () => {
  const page = await openPage(browser, hub.url);
  await page.goto('/login');
  const token = await typeInShell(await page.locator('main code').first().innerText(), shell);
  expect(token).toBe(readFileSync(join(dataDir, 'admin-token'), 'utf8'));
});

test('no page prints a command that would reach another store or no program', async () => {
  const page = await openPage(browser, hub.url);
  const paths = ['/', '/fleet', '/problems', '/usage', '/buy', '/buy?fromUsage=true', '/import', '/jobs/1', '/check'];
  const commands = new Set<string>();
  for (const path of paths) {
    await page.setContent(await (await fetch(hub.url + path)).text().then((html) => html.split(/<\/?main[^>]*>/)[1]));
    const text = await page.locator('body').textContent();
    for (const [command] of text.matchAll(/\btare [a-z]+/g)) commands.add(command);
  }
  // These are typed on a GPU machine, where "Add a machine" has put `tare` on the PATH.
  const onGpuMachine = ['tare agent', 'tare doctor', 'tare probe'];
  expect([...commands]).toContain('tare agent');
  expect([...commands].filter((command) => !onGpuMachine.includes(command))).toEqual([]);
});

test("the banner's enroll works as printed, and a site on loopback brings no warning", async () => {
  const [, enroll] = /then run (.*)/.exec(hub.output.stdout);
  expect(await typeInShell(enroll, shell)).toContain('Enrolled');
  expect(hub.output.stdout).not.toContain('other machines');
});

test.for([
  [[], /Anyone who reaches it can read the site.*--private/s],
  [['--private'], /Reading it needs the admin token/],
] as const)('with --host 0.0.0.0 %j the banner says where the site is, and who can read it', async ([flags, who]) => {
  const site = await serve('web', '--host', '0.0.0.0', ...flags);
  onTestFinished(async () => void (await site.stop()));
  expect(site.output.stdout).toContain(`other machines reach it at http://${hostname()}:${new URL(site.url).port}`);
  expect(site.output.stdout).toMatch(who);
});
