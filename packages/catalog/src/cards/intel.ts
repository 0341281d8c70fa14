import { allFrom, type CardSeries } from './series.ts';

export const INTEL: CardSeries[] = [
  {
    brand: 'Intel',
    segment: 'datacenter',
    sources: allFrom('wikipedia'),
    rows: [
      ['Data Center GPU Max 1550', 128, 'HBM2e', 3276.8, 600, null],
      ['Data Center GPU Max 1100', 48, 'HBM2e', 1228.8, 300, null],
    ],
  },
  {
    brand: 'Intel Arc',
    segment: 'workstation',
    sources: allFrom('gpuPoet'),
    rows: [
      ['Pro B70', 32, 'GDDR6', 608, 230, 949],
      ['Pro B65', 32, 'GDDR6', 608, 200, 799],
      ['Pro B60', 24, 'GDDR6', 456, 200, 599],
      ['Pro B50', 16, 'GDDR6', 224, 70, 349],
    ],
  },
  {
    brand: 'Intel Arc',
    segment: 'desktop',
    sources: { ...allFrom('huggingface'), type: 'pcMasters', bandwidth: 'pcMasters' },
    rows: [
      ['B580', 12, 'GDDR6', 456, 190, 250],
      ['B570', 10, 'GDDR6', 380, 150, 219, { price: 'gpuPoet' }],
    ],
  },
  {
    brand: 'Intel Arc',
    segment: 'desktop',
    sources: allFrom('wikipedia'),
    rows: [
      ['A770 16GB', 16, 'GDDR6', 560, 225, 349],
      ['A770 8GB', 8, 'GDDR6', 512, 225, 329],
      ['A750', 8, 'GDDR6', 512, 225, 289],
      ['A580', 8, 'GDDR6', 512, 175, 179],
      ['A380', 6, 'GDDR6', 186, 75, 139],
      ['A310', 4, 'GDDR6', 124, 75, 110],
    ],
  },
  {
    brand: 'Intel Arc',
    segment: 'laptop',
    sources: allFrom('wikipedia'),
    rows: [['A770M', 16, 'GDDR6', 512, 150, null]],
  },
];
