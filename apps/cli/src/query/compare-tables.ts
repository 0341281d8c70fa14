import {
  basisWordOf,
  describeAmount,
  describeCohort,
  describeDifferences,
  describePair,
  describePairing,
  describeRange,
  describeShares,
  describeSteps,
  type Factor,
  hasMoved,
  METRICS,
} from '@tare/analysis';
import {
  boxSizeOf,
  type Comparison,
  describeMark,
  describeSideDifference,
  describeSideFigure,
  describeUnpaired,
  type EffectLine,
  type EffectRow,
  effectLines,
  MOST_PICKS,
  type ModelMark,
  type SideBySide,
  type SideColumn,
  sideMetrics,
} from '@tare/answers';
import { printLine, printNote, printTable } from '../output.ts';

function usableCells(usable: EffectRow | null): string[] {
  if (!usable) return ['not compared', '', ''];
  if (!hasMoved(usable)) return ['no difference', '', describeRange(usable)];
  const isSplit = usable.outcomes.length > 1;
  return [describeAmount(usable), isSplit ? '' : describeShares(usable), describeRange(usable)];
}

function notesOf({ usable, lead, others }: EffectLine): string {
  const notes = [
    usable && describeSteps(usable.steps),
    ...others.map((effect) => `${METRICS[effect.metric].label} ${describeAmount(effect)}`),
    lead.alongside.length > 0 && `also differs: ${describeDifferences(lead.alongside)}`,
  ];
  return notes.filter(Boolean).join('; ');
}

export function printEffects(factor: Factor, { effects, unpairedModels }: Comparison): void {
  const rows = effectLines(effects).map((line) => [
    describePair(factor, line.lead),
    line.lead.model,
    describeCohort(line.lead),
    ...usableCells(line.usable),
    `${line.lead.devices}`,
    describePairing(line.lead),
    basisWordOf(line.lead),
    notesOf(line),
  ]);
  const head = ['Effect of', 'Model', 'Setup', 'Usable', '', 'Range', 'Cards', 'Pairing', 'Basis', 'What moved'];
  printTable(rows, { head, alignRight: [3, 4, 6] });
  if (rows.length === 0 || unpairedModels.length > 0)
    printLine(describeUnpaired(factor, unpairedModels, rows.length > 0));
  printLine();
}

export function printModels(models: ModelMark[]): void {
  if (models.length === 0) return;
  const rows = models.map((mark) => {
    const { size, share, range } = describeMark(mark);
    const setup = describeCohort({ ...mark, driver: null });
    return [
      `${boxSizeOf(mark) ?? '-'}`,
      mark.vendor ?? '-',
      mark.model,
      setup,
      size,
      share,
      range,
      `${mark.devices || '-'}`,
      basisWordOf(mark),
    ];
  });
  const head = ['GB', 'Vendor', 'Model', 'Setup', 'Usable', 'Share', 'Range', 'Cards', 'Basis'];
  printTable(rows, { head, alignRight: [0, 4, 5, 7] });
  printLine();
}

export function printSideBySide({ columns, leftOut }: SideBySide): void {
  const row = (name: string, cell: (column: SideColumn) => string): string[] => [name, ...columns.map(cell)];
  const figures = sideMetrics(columns).map((metric) =>
    row(METRICS[metric].label, ({ figures: { [metric]: figure } }) => {
      if (!figure) return '-';
      const difference = describeSideDifference(metric, figure);
      return describeSideFigure(metric, figure) + (difference ? ` (${difference})` : '');
    }),
  );
  const heads = [
    row('', ({ model, isBaseline }) => (isBaseline ? `${model} (baseline)` : model)),
    row('Setup', ({ setup }) => setup),
    row('Cards', ({ device, devices }) => device?.id ?? `${devices || '-'}`),
    row('Basis', basisWordOf),
  ];
  if (columns.length > 0) printTable([...heads, ...figures], { alignRight: columns.map((_, index) => index + 1) });
  printLine();
  if (leftOut.length === 0) return;
  printNote(
    `Not shown: ${leftOut.join(', ')}. Up to ${MOST_PICKS} picks each name one cohort within the filters, one device or one model.`,
  );
}
