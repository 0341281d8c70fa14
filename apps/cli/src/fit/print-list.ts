import { printLine } from '../output.ts';

export function printList(title: string, items: string[]): void {
  if (items.length === 0) return;
  printLine();
  printLine(title);
  for (const item of items) printLine(`  - ${item}`);
}
