import { groupBy, type Observation } from '@tare/analysis';
import { buildCatalog, referenceReports } from '@tare/catalog';
import { eccShownBy } from '../../packages/analysis/src/estimate/offered.ts';
import { makeEstimator } from '../../packages/answers/src/estimate/estimator.ts';
import { observeReport, subjectOfCard } from '../../packages/answers/src/estimate/observations.ts';

const catalog = buildCatalog();
const probed = referenceReports().map((report) => observeReport(catalog, report).observation);

export const estimatorFrom = (figures, cards = catalog.cards) => makeEstimator({ ...catalog, cards }, probed, figures);
export const widthOf = ({ lowBytes, highBytes }) => (highBytes - lowBytes) / ((lowBytes + highBytes) / 2);
export const isUsableFigure = ({ kind }) => kind === 'free' || kind === 'working-set';

/** As the source states it, or as a total beside a free figure shows it. The figure's own value has no say. */
function eccOf({ ecc, kind, totalBytes }, card) {
  if (ecc !== null) return ecc ? 'on' : 'off';
  if (totalBytes === null || !kind.startsWith('free')) return undefined;
  return eccShownBy({ ...subjectOfCard(card), totalBytes } as Observation);
}

/** What `tare fit` assumes where the source is silent. */
function defaultSetup(figure, card) {
  const { os, display } = figure;
  return {
    os: os === 'windows' || os === 'wsl' ? 'windows' : 'linux',
    ecc: eccOf(figure, card),
    display: display ?? false,
  };
}

/** The setups that a source leaves open. A range with a display contains the one without. */
function openSetups(figure, card) {
  const { os, ecc } = defaultSetup(figure, card);
  const display = figure.display ?? card.segment !== 'datacenter';
  const systems = figure.os === null ? ['linux', 'windows'] : [os];
  return systems.flatMap((os) => (ecc ? [ecc] : ['on', 'off']).map((ecc) => ({ os, ecc, display })));
}

/** The step of the estimate that a figure is a reading of. */
function rangeFor(figure, card, estimator, setup) {
  const api = card.vendor === 'nvidia' && figure.api === 'vulkan' ? 'webgpu' : null;
  const estimate = estimator.forCard(card, api, setup);
  const { totalBytes: total, offeredBytes: offered } = estimate;
  if (isUsableFigure(figure)) return { lowBytes: estimate.lowBytes, highBytes: estimate.highBytes };
  const isWhole =
    figure.kind === 'total' ||
    (figure.kind === 'total-less-reserved' && setup.os === 'windows' && card.vendor === 'nvidia');
  if (isWhole) return { lowBytes: total.low, highBytes: total.high };
  if (figure.kind === 'total-less-reserved') return { lowBytes: offered.low, highBytes: offered.high };
  // The monitor knows nothing of Windows' budget.
  const lowOn = (change) => estimator.forCard(card, api, { ...setup, os: 'linux', ...change }).lowBytes;
  const displayBytes = lowOn({ display: false }) - lowOn({});
  return { lowBytes: offered.low - displayBytes, highBytes: offered.high };
}

/** A printed figure was rounded or cut, so the true one is from half a step below it to a step above. */
function liesIn({ lowBytes, highBytes }, { bytes, resolutionBytes }) {
  return bytes + resolutionBytes > lowBytes && bytes - resolutionBytes / 2 <= highBytes;
}

export function judgeFigure(figure, estimator) {
  const card = catalog.byId.get(figure.cardId);
  const ranges = openSetups(figure, card).map((setup) => rangeFor(figure, card, estimator, setup));
  const byDefault = rangeFor(figure, card, estimator, defaultSetup(figure, card));
  const range = ranges.find((one) => liesIn(one, figure));
  return {
    figure,
    card,
    range: range ?? byDefault,
    byDefault,
    isInside: range !== undefined,
    isInsideByDefault: liesIn(byDefault, figure),
  };
}

/** Each figure against the range that is estimated with nothing from its source: a thread, a repository or a site. */
export function leaveEachSourceOut(figures) {
  return [...groupBy(figures, ({ source }) => source.title)].flatMap(([title, own]) => {
    const isOther = ({ source }) => source.title !== title && !own[0].source.url.startsWith(source.url);
    const cards = catalog.cards.map((card) => ({ ...card, reported: card.reported.filter(isOther) }));
    const estimator = estimatorFrom(
      figures.filter((figure) => figure.source.title !== title),
      cards,
    );
    return own.map((figure) => judgeFigure(figure, estimator));
  });
}

export function medianWidth(ranges) {
  const widths = ranges.map(widthOf).sort((a, b) => a - b);
  return widths[widths.length >> 1];
}
