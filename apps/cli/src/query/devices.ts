import { basisWordOf, formatAge, formatMetric } from '@tare/analysis';
import type { DeviceRow, Page } from '@tare/answers';
import { printLine, printTable } from '../output.ts';

export function printDevices({ items }: Page<DeviceRow>): void {
  if (items.length === 0)
    printLine('No device matches. `--state missing,retired` shows those that have left the fleet.');
  const rows = items.map((device) => [
    device.host ?? '-',
    device.model,
    device.id,
    device.state,
    formatMetric('usableBytes', device.usableBytes, device.isLowerBound),
    basisWordOf(device),
    formatAge(Date.now() - Date.parse(device.latestAt)),
    device.findings.join(', '),
  ]);
  printTable(rows, {
    head: ['Host', 'Model', 'Id', 'State', 'Usable', 'Basis', 'Latest', 'Findings'],
    alignRight: [4],
  });
}
