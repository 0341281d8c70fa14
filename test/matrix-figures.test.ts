import { drift, history } from '@tare/answers';
import { parseWorkload, type Report } from '@tare/schema';
import { saveWorkload } from '@tare/store';
import { parse } from 'csv-parse/sync';
import { afterAll, expect, test, vi } from 'vitest';
import { printPurchase } from '../apps/cli/src/fit/print-purchase.ts';
import { printReport } from '../apps/cli/src/measure/print-report.ts';
import { printComparison } from '../apps/cli/src/query/compare.ts';
import { printHistory } from '../apps/cli/src/query/history.ts';
import { type CardFacts, cardReport } from './support/reports.ts';
import { startTestSite } from './support/site.ts';
import { storeOf } from './support/store.ts';

const BF16 = 'matrixBf16FlopsPerSecond';
const FP64 = 'matrixFp64FlopsPerSecond';
const BLACKWELL: CardFacts = { name: 'NVIDIA B200', totalMiB: 183_359, lowerBounds: [BF16] };

function matrixReport(teraflops: number, facts: CardFacts): Report {
  const report = cardReport(facts);
  const timing = (median) => ({ median, best: median, mean: null, spread: 0.001, samples: 15, pinShare: null });
  report.speed[BF16] = timing(teraflops * 1e12);
  report.speed[FP64] = timing(37e12);
  return report;
}

const blackwell = matrixReport(550, BLACKWELL);
const site = await startTestSite([matrixReport(750, { card: 1 }), blackwell]);
saveWorkload(site.store, parseWorkload('name: small\narrays: [4GiB]'));
afterAll(() => site.close());

const PURCHASE = 'card=B200&card=H100 SXM5 80GB&card=L40S';
const ask = async (path: string) => (await fetch(`${site.url}${path}`)).text();
const askJson = async (path: string) => JSON.parse(await ask(`/api/v1/${path}`));
const askCsv = async (path: string): Promise<Record<string, string>[]> =>
  parse(await ask(`/api/v1/${path}&format=csv`), { columns: true });
const askPage = async (path: string) => (await ask(path)).replace(/(<[^>]*>)+/g, ' ');

function printed(print: () => void) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  print();
  const text = write.mock.calls.join('');
  write.mockRestore();
  return text.replace(/ +/g, ' ');
}

test('a comparison, its CSV, the export and the metrics give the figure, and bound it alone', async () => {
  const comparison = await askJson('compare?model=B200');
  expect(comparison.items).toMatchObject([
    { uncleanDevices: 0, lowerBounds: [BF16], metrics: { [BF16]: { median: 550e12 }, [FP64]: { median: 37e12 } } },
  ]);
  expect(printed(() => printComparison(comparison)).match(/at least \d+/g)).toEqual(['at least 550']);
  expect(await askPage('/compare?model=B200')).toContain('at least 550');
  for (const path of ['compare?model=B200', 'export?model=B200']) {
    expect(await askCsv(path)).toMatchObject([{ [BF16]: `${550e12}`, lowerBounds: BF16 }]);
  }
  const metrics = await ask('/metrics?model=B200&metric=all');
  expect(metrics).toMatch(/^tare_device_matrix_fp64_flops_per_second\{.*\} 37000000000000$/m);
  expect(metrics.match(/^tare_device_lower_bound\{.*/gm)).toEqual([expect.stringContaining(`metric="${BF16}"`)]);
});

test('a report bounds that figure alone, and says why', async () => {
  expect(printed(() => printReport(blackwell)).match(/at least .*/g)).toEqual([
    expect.stringMatching(/^at least 550 .*a faster instruction/),
  ]);
  const page = await askPage(`/reports/${blackwell.id}`);
  expect(page).toMatch(/Matrix BF16 the card has a faster instruction than Tare uses at least 550/);
  expect(page).toMatch(/Matrix FP64 37/);
  expect(page).not.toContain('Usable, at least');
});

test.for(['model', 'device'])('a history by %s keeps the figure, as a lower bound', async (by) => {
  const path = `history?model=B200&metric=${BF16}&by=${by}`;
  const answer = await askJson(path);
  expect(answer.items[0].points).toMatchObject([{ value: 550e12, isLowerBound: true }]);
  expect(printed(() => printHistory(answer))).toContain('at least 550');
  expect(await askPage(`/${path}`)).toContain('at least 550');
  expect(await askCsv(path)).toMatchObject([{ isLowerBound: 'true' }]);
  expect((await askJson(path.replace(BF16, FP64))).items[0].points[0]).not.toHaveProperty('isLowerBound');
});

test("a purchase gives one card's timed speeds apart from the vendor's peaks", async () => {
  const purchase = await askJson(`purchase?${PURCHASE}`);
  const offerOf = (name) => purchase.shortlist.find((offer) => offer.name.includes(name));
  expect(offerOf('B200').speeds).toMatchObject({
    basis: 'measured',
    figures: { [BF16]: { median: 550e12, isLowerBound: true }, [FP64]: { isLowerBound: false } },
  });
  expect(offerOf('B200').totals.matrix16FlopsPerSecond).toBeGreaterThan(2000e12);
  expect(offerOf('L40S').speeds).toBeNull();

  for (const text of [printed(() => printPurchase(purchase, false)), await askPage(`/buy?${PURCHASE}`)]) {
    const [vendors, timed] = text.split('own kernels on one card');
    expect(timed).toMatch(/Matrix BF16 750\S* TFLOP\/s at least 550\S* TFLOP\/s/);
    expect(vendors).not.toMatch(/[57]50\S* TFLOP/);
  }
  const row = (await askCsv(`purchase?${PURCHASE}`)).find(({ card }) => card.includes('B200'));
  expect(row).toMatchObject({
    one_card_matrix_bf16_flops_per_second: `${550e12}`,
    one_card_speed_basis: 'measured',
    one_card_speed_lower_bounds: 'one_card_matrix_bf16_flops_per_second',
  });
});

const lost = { verdict: 'regression', effects: [{ metric: BF16, baseline: 550e12, difference: -150e12 }] };

test.for([
  ['after a new driver', [matrixReport(400, { ...BLACKWELL, day: 1, driver: '580.1' })], { kind: 'change' }],
  ['against its own past', [matrixReport(400, { ...BLACKWELL, day: 1 })], { against: 'past' }],
  [
    'against its peers',
    [matrixReport(550, { ...BLACKWELL, card: 1 }), matrixReport(400, { ...BLACKWELL, card: 2 })],
    { against: 'peers' },
  ],
] as const)('drift follows a speed that is a lower bound %s', ([, later, event]) => {
  expect(drift(storeOf([blackwell, ...later]), {}).items).toMatchObject([{ ...lost, ...event }]);
});

test('a lower bound is not set against an exact speed, and history holds both', () => {
  const exact = matrixReport(2000, { ...BLACKWELL, lowerBounds: undefined });
  const store = storeOf([exact, matrixReport(550, { ...BLACKWELL, day: 1 })]);
  expect(drift(store, {}).items).toEqual([]);
  expect(history(store, { metric: BF16 }).items[0].points.map(({ value }) => value)).toEqual([2000e12, 550e12]);
});
