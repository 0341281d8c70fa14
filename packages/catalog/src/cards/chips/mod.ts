import type { Card } from '../../card.ts';
import { type CardSpecs, type SpecFigure, UNKNOWN_SPECS } from '../../specs.ts';
import { CATALOG_SOURCES, type SourceName } from '../sources.ts';
import { AMD_CHIPS } from './amd.ts';
import { APPLE_CHIPS } from './apple.ts';
import { type BoardModel, boardOf } from './boards.ts';
import { INTEL_CHIPS } from './intel.ts';
import { directLinkOf, pcieLinkOf } from './links.ts';
import { NVIDIA_DATACENTER_CHIPS } from './nvidia-datacenter.ts';
import { NVIDIA_GEFORCE_CHIPS } from './nvidia-geforce.ts';
import { NVIDIA_WORKSTATION_CHIPS } from './nvidia-workstation.ts';
import type { Cell } from './row.ts';

const CHIPS = new Map(
  [NVIDIA_DATACENTER_CHIPS, NVIDIA_WORKSTATION_CHIPS, NVIDIA_GEFORCE_CHIPS, AMD_CHIPS, INTEL_CHIPS, APPLE_CHIPS]
    .flat()
    .flatMap((series) => series.rows.map((row) => [row[0], { series, row }] as const)),
);

const TERA = 1e12;

export function specsOf(card: BoardModel): { specs: CardSpecs; sources: Card['sources'] } {
  const sizeless = card.model.replace(/ \d+[GM]B$/, '');
  const found = CHIPS.get(card.model) ?? CHIPS.get(sizeless);
  const board = boardOf({ ...card, model: sizeless });
  if (!found) return { specs: { ...UNKNOWN_SPECS, ...board }, sources: {} };

  const { architecture, fp64 } = found.series;
  const { chip, vector = chip, matrix = chip } = found.series.sources;
  const [, processors, pcie, fp32Rate, fp64Rate, matrix16Rate, matrixFp8Rate, matrixFp64Rate] = found.row;
  const sources: Card['sources'] = { architecture: CATALOG_SOURCES[chip] };
  const read = (figure: SpecFigure, cell: Cell | undefined, usual: SourceName, unit: number): number | null => {
    if (!cell) return null;
    const [value, source] = typeof cell === 'number' ? [cell, usual] : cell;
    sources[figure] = CATALOG_SOURCES[source];
    return Math.round(value * unit);
  };

  const direct = directLinkOf(sizeless);
  const pcieLink = pcie ? pcieLinkOf(pcie) : null;
  // A module's board has links of its own, so its PCIe rate would mislead.
  const link = direct?.link ?? (board.formFactor === 'pcie' ? pcieLink : null);
  if (link) sources.link = CATALOG_SOURCES[direct?.source ?? chip];
  if (pcieLink) sources.pcieLink = CATALOG_SOURCES[chip];

  const specs = {
    architecture,
    processors: read('processors', processors, chip, 1),
    fp32FlopsPerSecond: read('fp32FlopsPerSecond', fp32Rate, vector, TERA),
    fp64FlopsPerSecond: read('fp64FlopsPerSecond', fp64Rate, vector, TERA),
    matrixFp64FlopsPerSecond: read('matrixFp64FlopsPerSecond', matrixFp64Rate, matrix, TERA),
    matrix16FlopsPerSecond: read('matrix16FlopsPerSecond', matrix16Rate, matrix, TERA),
    matrixFp8FlopsPerSecond: read('matrixFp8FlopsPerSecond', matrixFp8Rate, matrix, TERA),
    fp64,
    link,
    pcieLink,
    ...board,
  };
  return { specs, sources };
}
