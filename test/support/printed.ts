import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Page } from 'playwright-core';
import { textOf } from './pages.ts';

export interface PrintedStep {
  title: string;
  text: string;
  commands: string[];
}

/** The steps of "Add a machine" on this page, with those for a machine that cannot join. */
export async function printedSteps(page: Page): Promise<PrintedStep[]> {
  await page.getByText('Or bring a file').click();
  const steps = await page.locator('.how-to > li').all();
  return Promise.all(
    steps.map(async (step) => ({
      title: await textOf(step.getByRole('heading')),
      text: await textOf(step.locator('p')),
      commands: await step.locator('pre').allInnerTexts(),
    })),
  );
}

/** Types a line into a shell. It throws unless the line succeeds. */
export async function typeInShell(line: string, options: { cwd: string; env: NodeJS.ProcessEnv }): Promise<string> {
  return (await promisify(execFile)('/bin/sh', ['-ec', line], options)).stdout;
}
