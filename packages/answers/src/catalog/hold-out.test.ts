import { GATHERED_FIGURES, identifyCard, referenceReports } from '@tare/catalog';
import { addReports, openDatabase, readCatalog, readSnapshot } from '@tare/store';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import { makeEstimator } from '../estimate/estimator.ts';
import { observeFleet } from '../estimate/observations.ts';

describe.each(['nvidia-h200', 'nvidia-h100-sxm-80gb'])('with the measurements of %s held out', (id) => {
  test.each([
    ['reported', 0.02],
    ['relatives', 0.05],
  ])('the range from %s evidence contains them, and spans under %s of the card', (from, mostShare) => {
    const store = openDatabase(scratchDir());
    onTestFinished(() => store.close());
    const shipped = readCatalog(store);
    const isHeldOut = ({ device, memory }) => identifyCard(shipped, device, memory.totalBytes)?.id === id;
    const others = referenceReports().filter((report) => !isHeldOut(report));
    addReports(store, { origin: 'reference', agent: '(reference)' }, others);
    const card = { ...shipped.byId.get(id), ...(from === 'relatives' && { reported: [] }) };
    const catalog = { ...shipped, cards: shipped.cards.map((other) => (other.id === id ? card : other)) };
    const gathered = GATHERED_FIGURES.filter(({ cardId }) => cardId !== id || from === 'reported');
    const estimator = makeEstimator(catalog, observeFleet(catalog, readSnapshot(store)), gathered);

    const heldOut = referenceReports().filter(isHeldOut);
    expect(heldOut.map(({ api }) => api)).toContain('cuda');
    for (const { api, memory } of heldOut) {
      const estimate = estimator.forCard(card, api);
      expect(estimate.from).toBe(from);
      expect(memory.usableBytes).toBeGreaterThanOrEqual(estimate.lowBytes);
      expect(memory.usableBytes).toBeLessThanOrEqual(estimate.highBytes);
      expect(estimate.highBytes - estimate.lowBytes).toBeLessThan(card.advertisedBytes * mostShare);
    }
  });
});
