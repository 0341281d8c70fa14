import { CARD_FIGURES, type Card, type CardFigure, type CardLink, type FigureSource } from '@tare/catalog';
import { formatBandwidth, formatBytes, formatNumber, formatTeraflops, GiB } from '@tare/schema';
import { formatMoney } from '../money/wording.ts';
import { formatUsd } from './wording.ts';

export const FIGURES_CAUTION =
  "The vendor's figures, model-collected from secondary sources and not measured. Rates are dense peaks.";

const PRICE_NAMES = { launch: 'Launch price', street: 'Street price', system: 'Price of the whole computer' };

const FIGURES: Record<CardFigure, [label: string, format: (card: Card) => string]> = {
  advertisedBytes: ['Advertised memory', (card) => `${formatNumber(card.advertisedBytes / GiB, 3)} GiB`],
  memoryType: ['Memory type', (card) => card.memoryType ?? 'unknown'],
  bandwidthBytesPerSecond: ['Bandwidth', (card) => formatBandwidth(card.bandwidthBytesPerSecond)],
  powerWatts: ['Power', ({ powerWatts }) => (powerWatts === null ? 'unknown' : `${formatNumber(powerWatts)} W`)],
  launchPriceUsd: ['Price', (card) => formatUsd(card.launchPriceUsd)],
};

export function formatCardFigure(card: Card, figure: CardFigure): string {
  return FIGURES[figure][1](card);
}

export { formatTeraflops };

/** The rate, or else the class, which is known for more cards. */
export function formatFp64({ fp64, fp64FlopsPerSecond }: Pick<Card, 'fp64' | 'fp64FlopsPerSecond'>): string {
  if (fp64FlopsPerSecond !== null || fp64 === null) return formatTeraflops(fp64FlopsPerSecond);
  return { full: 'full rate', little: 'little', none: 'none' }[fp64];
}

export function formatLink(link: CardLink | null): string {
  if (link === null) return 'unknown';
  const reach = link.maxCards === null ? '' : `, up to ${link.maxCards} GPUs`;
  return `${link.name}, ${formatBandwidth(link.bytesPerSecond)} each way${reach}`;
}

interface SourcedFigure {
  label: string;
  text: string;
  source: FigureSource | undefined;
}

const BY_CLASS: FigureSource = { title: 'Assumed from the class of card', url: null };
const PROCESSORS: Record<string, string> = {
  nvidia: 'SMs',
  amd: 'compute units',
  intel: 'Xe cores',
  apple: 'GPU cores',
};
const FP64_REMARKS = { full: '', little: ': slow in double precision', none: ': no double precision in hardware' };
const ECC = {
  always: 'yes, and it takes none of the memory',
  on: 'on as shipped, and can be turned off',
  off: 'off as shipped, and can be turned on',
  none: 'none',
};
const FORMS = {
  pcie: 'a card for a PCIe slot',
  module: 'an SXM or OAM module, in a server of several',
  'built-in': 'a chip inside a computer',
};

/** What a purchase compares is listed even where it is unknown. The rest is listed where it is known. */
function specRows(card: Card): SourcedFigure[] {
  const { sources, fp64, link, pcieLink, dies, gpusPerBoard } = card;
  const rate = (flopsPerSecond: number | null): string | null =>
    flopsPerSecond === null ? null : formatTeraflops(flopsPerSecond);
  const processors = card.processors ? `${card.processors} ${PROCESSORS[card.vendor ?? ''] ?? 'processors'}` : null;
  const fp64Source = sources.fp64FlopsPerSecond ?? (fp64 ? BY_CLASS : undefined);
  const rows: [string, string | null, FigureSource | undefined][] = [
    ['Architecture', card.architecture, sources.architecture],
    ['Processors', processors, sources.processors],
    ['FP32', rate(card.fp32FlopsPerSecond), sources.fp32FlopsPerSecond],
    ['FP64', formatFp64(card) + (fp64 ? FP64_REMARKS[fp64] : ''), fp64Source],
    ['Matrix FP64', rate(card.matrixFp64FlopsPerSecond), sources.matrixFp64FlopsPerSecond],
    ['Matrix BF16 or FP16', formatTeraflops(card.matrix16FlopsPerSecond), sources.matrix16FlopsPerSecond],
    ['Matrix FP8', rate(card.matrixFp8FlopsPerSecond), sources.matrixFp8FlopsPerSecond],
    ['Link between cards', link || card.formFactor !== 'built-in' ? formatLink(link) : null, sources.link],
    ['Link to the host', pcieLink && pcieLink.name !== link?.name ? formatLink(pcieLink) : null, sources.pcieLink],
    ['ECC', card.ecc && ECC[card.ecc], BY_CLASS],
    ['Sold as', card.formFactor && FORMS[card.formFactor], undefined],
    ['Board', gpusPerBoard > 1 ? `${gpusPerBoard} GPUs; all figures here are one GPU's share` : null, undefined],
    ['Devices', dies > 1 ? `${dies}, each with an equal part of the memory` : null, undefined],
  ];
  return rows.flatMap(([label, text, source]) => (text ? { label, text, source } : []));
}

/** The advertised figures with the team's quote, then the totals that drivers have reported. */
export function sourcedFigures(card: Card): SourcedFigure[] {
  const advertised = CARD_FIGURES.map((figure) => ({
    label: figure === 'launchPriceUsd' && card.priceKind ? PRICE_NAMES[card.priceKind] : FIGURES[figure][0],
    text: formatCardFigure(card, figure),
    source: card.sources[figure],
  }));
  const source = { title: card.quoteNote ?? '', url: null };
  const quote = card.quote ? [{ label: 'Your quote', text: formatMoney(card.quote), source }] : [];
  const reported = card.reported.map(({ totalBytes, reservedBytes, ecc, source }) => ({
    label: ecc === null ? 'Reported total' : `Reported total, ECC ${ecc ? 'on' : 'off'}`,
    text: formatBytes(totalBytes) + (reservedBytes === null ? '' : `, with ${formatBytes(reservedBytes)} reserved`),
    source,
  }));
  return [...advertised, ...quote, ...specRows(card), ...reported];
}
