import { buildCatalog, referenceReports } from '@tare/catalog';
import { MiB } from '@tare/schema';
import { expect, onTestFinished, test } from 'vitest';
import { storeOf } from '../../../../test/support/store.ts';
import { estimatorOf, importFiles, whyTotalIsImplausible } from '../mod.ts';

const catalog = buildCatalog();
const why = (name, totalMiB, reservedMiB = null, more = {}) =>
  whyTotalIsImplausible(
    catalog,
    { name, ...more },
    { totalBytes: totalMiB * MiB, reservedBytes: reservedMiB && reservedMiB * MiB },
  );

test.each([
  ['NVIDIA H100 80GB HBM3', 71_559, 479],
  ['NVIDIA H100 80GB HBM3', 80_559, 479],
  ['NVIDIA H100 80GB HBM3', 82_559, 479],
  ['NVIDIA H100 80GB HBM3', 91_559, null],
  ['NVIDIA H100 80GB HBM3', 8155, null],
  ['NVIDIA H100 80GB HBM3', 815_590, null],
  ['NVIDIA GeForce RTX 4090', 21_564, null],
  ['NVIDIA GeForce RTX 4080 SUPER', 15_376, null],
  ['NVIDIA L40S', 47_068, 609],
  ['NVIDIA GeForce RTX 3060', 10_288, null],
  ['AMD Radeon RX 7900 XTX', 22_560, null],
])('a %s with %i MiB is implausible', (name, totalMiB, reservedMiB) => {
  expect(why(name, totalMiB, reservedMiB)).toContain(`${totalMiB.toLocaleString('en-US')} MiB is implausible`);
});

test.each([
  ['ECC on', 'NVIDIA RTX A6000', 46_068, 600, {}],
  ['ECC on a consumer card', 'NVIDIA GeForce RTX 4090', 23_028, 400, {}],
  ['the reserve taken off', 'NVIDIA GeForce GTX 1050', 1992, null, {}],
  ['both', 'Tesla K80', 11_441, null, {}],
  ['a smaller variant', 'NVIDIA GeForce RTX 3060', 8192, null, {}],
  ['a MIG slice', 'NVIDIA H100 80GB HBM3', 9984, null, { partition: { kind: 'mig' } }],
  ['MIG on', 'NVIDIA H100 80GB HBM3', 9984, null, { migEnabled: true }],
  ['a vGPU', 'NVIDIA A10', 4096, null, { partition: { kind: 'vgpu' } }],
  ['shared memory', 'Apple M2 Max', 21_845, null, {}],
  ['one die of eight', 'AMD Instinct MI300X', 24_574, null, {}],
  ['both dies', 'AMD Instinct MI250X', 131_040, null, {}],
  ['no known model', 'Acme X1', 1234, null, {}],
])('a total with %s is plausible', (_, name, totalMiB, reservedMiB, more) => {
  expect(why(name, totalMiB, reservedMiB, more)).toBeNull();
});

test("ECC explains nothing where it is off, and the catalogue's and the reference's own totals are plausible", () => {
  expect(why('NVIDIA RTX A6000', 46_068, 600, { ecc: false })).not.toBeNull();
  const known = [
    ...catalog.cards.flatMap(({ name, reported }) =>
      reported.map((memory) => ({ device: { name, ecc: memory.ecc }, memory })),
    ),
    ...referenceReports(),
  ];
  expect(known.flatMap(({ device, memory }) => whyTotalIsImplausible(catalog, device, memory) ?? [])).toEqual([]);
});

test.each([71_559, 91_559])(
  'a dump of an H100 with %i MiB is stored with a warning, and moves no estimate',
  (totalMiB) => {
    const store = storeOf();
    onTestFinished(() => store.close());
    const estimates = () => catalog.cards.map((card) => estimatorOf(store).forCard(card));
    const before = estimates();
    const bytes = Buffer.from(`name, memory.total, memory.reserved\nNVIDIA H100 80GB HBM3, ${totalMiB}, 479`);
    const [file] = importFiles(store, [{ name: 'f', read: () => ({ bytes, savedAt: new Date() }) }]);
    expect(file).toMatchObject({
      added: 1,
      warnings: [expect.stringMatching(/implausible.*usually shows 81,559 MiB/)],
    });
    expect(estimates()).toEqual(before);
  },
);
