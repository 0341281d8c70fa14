import { InputError } from '@tare/schema';
import { type DumpedDevice, MAX_DEVICES } from '../dump.ts';
import { type TextFormat, textOfSections } from '../pasted/sections.ts';
import { type CsvTable, headerOf, readTable } from '../table.ts';
import { within } from '../text.ts';
import { timestampOf } from '../timestamp.ts';
import { knownText, parseToolSize, pciAddressOf } from '../values.ts';
import { nvidiaDevice, nvidiaHost } from './nvidia.ts';
import { csvHealth } from './nvidia-health.ts';

/** `memory.total [mib]` is the field `memory.total`, in MiB. `gpu_name` and `name` are one field. */
function readColumn(column: string): { field: string; unit: string } {
  const [, field = '', unit = 'MiB'] = /^(?:gpu_)?([^[(]*)(?:[[(](.*)[\])])?/.exec(column) ?? [];
  return { field: field.trim().replace(/[\s_.-]+/g, '.'), unit };
}

function isNvidiaSmiHeader(columns: string[]): boolean {
  // The command, pasted above its output, lists the same fields.
  if (columns.some((column) => column.includes('--query-gpu'))) return false;
  const fields = columns.map((column) => readColumn(column).field);
  const ownFields = ['uuid', 'driver.version', 'pci.bus.id', 'memory.used', 'memory.free', 'utilization.gpu'];
  return fields.includes('memory.total') || (fields.includes('name') && ownFields.some((own) => fields.includes(own)));
}

/** `nvidia-smi --query-gpu=… --format=csv`, with or without units. */
export const nvidiaSmiCsv: TextFormat = {
  name: 'nvidia-smi-csv',
  sign: (_, raw) => /memory|name/i.test(raw) && isNvidiaSmiHeader(headerOf(raw)?.columns ?? []),
  command: /--query-gpu|\.csv\b/,
  read(sections): DumpedDevice[] {
    const table = readTable(textOfSections(sections), isNvidiaSmiHeader, MAX_DEVICES);
    return table ? readRows(table) : [];
  },
};

function readRows({ columns, rows }: CsvTable): DumpedDevice[] {
  const fields = columns.map(readColumn);
  const columnOf = new Map(fields.map(({ field }, column) => [field, column]));
  return rows.map(({ line, cells }, rowIndex) =>
    within(`line ${line}`, () => {
      const cell = (field: string): string | null => knownText(cells[columnOf.get(field) ?? -1]);
      const size = (field: string): number | null =>
        parseToolSize(cell(field), fields[columnOf.get(field) ?? -1]?.unit ?? 'MiB', field);
      const name = cell('name');
      const pciAddress = pciAddressOf(cell('pci.bus.id') ?? cell('bus.id'));
      return {
        uuid: cell('uuid'),
        // A log has a row for every sample of a card, so the row counts only where nothing else names the card.
        position: pciAddress ?? cell('index') ?? cell('serial') ?? `row ${rowIndex}`,
        dumpedAt: readTimestamp(cell('timestamp')),
        host: nvidiaHost(cell('driver.model.current'), cell('hostname')),
        device: nvidiaDevice({
          name,
          driver: readDriver(cell('driver.version') ?? cell('kmd.version')),
          pciAddress,
          deviceId: cell('pci.device.id'),
          firmware: cell('vbios.version'),
          ecc: cell('ecc.mode.current'),
          migMode: cell('mig.mode.current'),
          display: cell('display.active'),
        }),
        memory: {
          totalBytes: size('memory.total'),
          reservedBytes: size('memory.reserved'),
          otherProcessBytes: size('memory.used'),
        },
        health: csvHealth(cell),
      };
    }),
  );
}

function readTimestamp(text: string | null): string | null {
  const time = text === null ? null : timestampOf(text);
  if (text === null || time !== null) return time;
  throw new InputError(
    `the timestamp "${text.slice(0, 40)}" is unclear: write the year first (2026/07/03 08:33) or drop the column`,
  );
}

/** A spreadsheet takes 595.80 for a number, and saves 595.8 or 595,8. */
function readDriver(text: string | null): string | null {
  const [, major, minor] = /^(\d+)[.,](\d+)$/.exec(text ?? '') ?? [];
  return minor === undefined ? text : `${major}.${minor.padEnd(2, '0')}`;
}
