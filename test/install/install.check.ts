import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { referenceReports } from '@tare/catalog';
import { GiB, MiB, type Report } from '@tare/schema';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { scratchDir } from '../support/tare.ts';
import { INSTALLERS, type Installed, ROOT, snapshotRepository } from './installers.ts';

const PATIENCE = { timeout: 120_000, interval: 100 };
const SWIFTSHADER = { VK_ICD_FILENAMES: '/usr/lib/chromium/vk_swiftshader_icd.json' };
const CARD = { name: 'Install check', vendor: 'nvidia', driver: '1.0', api: 'cuda', totalBytes: 8 * GiB };

let repository: string;
beforeAll(async () => {
  repository = await snapshotRepository();
});

describe.for(Object.keys(INSTALLERS))('installed from %s', (way) => {
  const home = scratchDir();
  let installed: Installed;
  beforeAll(async () => {
    installed = await INSTALLERS[way](repository);
  });

  const asUser = () => ({ cwd: home, env: { ...installed.env, ...SWIFTSHADER, TARE_DATA: join(home, 'data') } });
  const tare = async (...args: string[]) => (await promisify(execFile)(installed.command, args, asUser())).stdout;

  test("tare has the package's version", async () => {
    const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    expect(await tare('--version')).toBe(`${version}\n`);
  });

  test.for(['opencl', 'webgpu'])('tare probe verifies memory with its %s kernels', async (api) => {
    const output = await tare('probe', '--json', '--software', '--api', api, '--only', 'capacity', '--budget', '64MiB');
    const report = JSON.parse(output).find(({ device }: Report) => device.kind === 'software');
    expect(report).toMatchObject({ api, source: 'measured', memory: { usableBytes: 64 * MiB } });
  });

  describe('tare up', () => {
    let started: { url: string; natsUrls: string[] };
    let stop: () => Promise<unknown>;

    beforeAll(async () => {
      writeFileSync(join(home, 'card.json'), JSON.stringify(CARD));
      const args = ['up', '--json', '--port', '0', '--nats-port', '0', '--simulate', 'card.json'];
      const child = spawn(installed.command, args, asUser());
      const closed = once(child, 'close');
      stop = () => {
        child.kill('SIGTERM');
        return closed;
      };
      let [stdout, stderr] = ['', ''];
      child.stdout.on('data', (text) => (stdout += text));
      child.stderr.on('data', (text) => (stderr += text));
      const ended = closed.then(() => Promise.reject(new Error(`tare up ended: ${stderr}`)));
      started = await Promise.race([vi.waitFor(() => JSON.parse(stdout), PATIENCE), ended]);
    });
    afterAll(() => stop());

    async function get(path: string) {
      const response = await fetch(new URL(path, started.url));
      expect(response.status, path).toBe(200);
      return response;
    }

    const reportsFrom = async (source: string): Promise<Report[]> =>
      (await (await get(`/api/v1/reports?source=${source}&limit=500`)).json()).items;

    test('carries a report through NATS and a new database to its page', async () => {
      expect(started.natsUrls).toHaveLength(1);
      await expect.poll(() => reportsFrom('simulated'), PATIENCE).not.toEqual([]);
      const [report] = await reportsFrom('simulated');
      expect(report.memory.usableBytes).toBe(CARD.totalBytes);
      expect(await (await get(`/reports/${report.id}`)).text()).toContain(CARD.name);
    });

    test('serves every page, script, style and image that its first page names', async () => {
      const page = await (await get('/')).text();
      const paths = new Set([...page.matchAll(/ (?:href|src)="(\/[^"?]*)"/g)].map(([, path]) => path));
      expect([...paths]).toEqual(expect.arrayContaining(['/compare', '/fit', '/assets/site.js', '/assets/site.css']));
      for (const path of paths) expect(await (await get(path)).text(), path).not.toBe('');
    });

    test('judges a posted job, which takes its worker thread', async () => {
      const request = {
        method: 'POST',
        headers: { 'content-type': 'application/yaml' },
        body: 'arrays: [{ size: 1GiB }]',
      };
      const response = await fetch(new URL('/api/v1/fit?card=H200', started.url), request);
      expect(await response.json()).toMatchObject({ arrayBytes: GiB });
    });

    test('has the reference reports', async () => {
      const idsOf = (reports: Report[]) => reports.map(({ id }) => id).sort();
      expect(referenceReports()).not.toEqual([]);
      expect(idsOf(await reportsFrom('reference'))).toEqual(idsOf(referenceReports()));
    });

    test('stops cleanly', async () => {
      expect(await stop()).toEqual([0, null]);
    });
  });
});
