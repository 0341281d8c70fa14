import { afterEach, expect, test, vi } from 'vitest';
import { printData, printJson } from './output.ts';

const NAME = 'a\u001b[2Jb\u009b2Jc\u202ed';
const { isTTY } = process.stdout;

function printed(isTerminal: boolean, print: () => void): string {
  process.stdout.isTTY = isTerminal;
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  print();
  return write.mock.calls.map(([text]) => text).join('');
}

afterEach(() => {
  vi.restoreAllMocks();
  process.stdout.isTTY = isTTY;
});

test('CSV loses its control characters on a terminal', () => {
  expect(printed(true, () => printData(`name\r\n${NAME}\r\n`))).toBe('name\na [2Jb 2Jc d\n');
});

test('CSV into a file or a pipe is exact', () => {
  expect(printed(false, () => printData(`name\r\n${NAME}\r\n`))).toBe(`name\r\n${NAME}\r\n`);
});

test('JSON holds no control character, and keeps its value', () => {
  const text = printed(true, () => printJson(NAME));
  expect(text).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(text)).toBe(NAME);
});
