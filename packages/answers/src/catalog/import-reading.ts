import { type Catalog, identifyCard } from '@tare/catalog';
import { isCutName, type ReadFile, readLargeExport, readReports, whyTooEarly } from '@tare/importers';
import { formatNumber, InputError, type Report } from '@tare/schema';
import { whyTotalIsImplausible } from '../estimate/plausible-total.ts';

const MAX_WARNINGS = 20;

/** A file that is too large to hold comes in `chunks`, and must be an export of Tare's. */
export type FileContent = { bytes: Uint8Array; savedAt: Date } | { chunks: Iterable<Uint8Array> };

/**
 * The reports of a file that may be stored, in one piece unless it comes in chunks. What the user should know goes to
 * `warnings`. One report from the future, which an older store may hold, does not cost an export its others.
 */
export function* readImport(content: FileContent, catalog: Catalog, warnings: string[]): Generator<ReadFile> {
  const pieces = 'chunks' in content ? readLargeExport(content.chunks) : [readReports(content.bytes, content.savedAt)];
  const now = new Date();
  const refusals: string[] = [];
  const doubts = new Set<string>();
  let keptCount = 0;
  for (const { format, reports: all, warnings: remarks = [] } of pieces) {
    warnings.push(...firstFew(remarks));
    const reports: Report[] = [];
    for (const report of all) {
      const refusal = whyTooEarly(report, now);
      if (refusal) refusals.push(refusal);
      else reports.push(report);
    }
    for (const { device, memory, source } of reports) {
      const doubt = source !== 'simulated' && whyTotalIsImplausible(catalog, device, memory);
      if (doubt) doubts.add(`${doubt} Check the file for a mistyped digit. No other card's estimate uses this figure.`);
    }
    for (const doubt of reports.flatMap((report) => whyNameIsTooShort(catalog, report) ?? [])) doubts.add(doubt);
    keptCount += reports.length;
    yield { format, reports };
  }
  if (refusals[0] && keptCount === 0) throw new InputError(refusals[0]);
  warnings.push(...firstFew(refusals.map((refusal) => `Left out, because ${refusal}.`)), ...firstFew([...doubts]));
}

const NAMING_COMMANDS: Record<string, string> = {
  'nvidia-smi-table': 'nvidia-smi -q',
  'nvidia-smi-q': 'nvidia-smi -q without -d',
  'rocm-smi': 'rocminfo, or rocm-smi --showproductname --showmeminfo vram',
};

/** Where the tool gave too little of a name to find the card, and another command gives all of it. */
function whyNameIsTooShort(catalog: Catalog, { device, memory, importedFrom }: Report): string | null {
  const { name, partition } = device;
  const command = NAMING_COMMANDS[importedFrom ?? ''];
  if (!command || partition || (name !== null && !isCutName(name))) return null;
  if (identifyCard(catalog, device, memory.totalBytes)) return null;
  const subject = name === null ? 'A device has no name' : `The name "${name}" is cut short and fits no single card`;
  return `${subject}, so it matches none in the catalogue. For the whole name, run ${command}.`;
}

function firstFew(warnings: string[]): string[] {
  const others = warnings.length - MAX_WARNINGS;
  return others > 0 ? [...warnings.slice(0, MAX_WARNINGS), `And ${formatNumber(others)} more like these.`] : warnings;
}
