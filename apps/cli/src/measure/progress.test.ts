import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { terminalDisplay } from './progress.ts';

test("a terminal has one line for each card, and a driver's name cannot steer it", async () => {
  const frames: string[] = [];
  const { onProgress } = await terminalDisplay({ columns: 100, write: (text: string) => frames.push(text) });
  const show = (bus: number, probe: string, doneCount: number) => {
    const device = { id: `card ${bus}`, pciAddress: `0000:0${bus}:00.0` };
    onProgress({ device, deviceName: 'H100\x1b[2J', api: 'cuda', probe, doneCount, totalCount: 4 });
  };
  show(1, 'context', 0);
  show(2, 'context', 0);
  show(1, 'bandwidth', 2);
  expect(stripVTControlCharacters(frames.at(-1)).trim().split('\n')).toEqual([
    '██████░░░░░░ 0000:01:00.0 H100 [2J through CUDA: bandwidth',
    '░░░░░░░░░░░░ 0000:02:00.0 H100 [2J through CUDA: context',
  ]);
});
