// The demo's simulated cards. Their figures are plausible, and none is a measurement.
import type { SimulatedCardInput } from '@tare/probes';
import { MiB } from '@tare/schema';

export type DemoCard = Omit<SimulatedCardInput, 'api' | 'driver'> & {
  reservedBytes: number;
  bandwidthBytesPerSecond: number;
};

interface Sizes {
  totalMiB: number;
  reservedMiB: number;
  contextMiB: number;
  gigabytesPerSecond: number;
  fp32Teraflops: number;
}

function card(name: string, vendor: string, sizes: Sizes): DemoCard {
  return {
    name,
    vendor,
    totalBytes: sizes.totalMiB * MiB,
    reservedBytes: sizes.reservedMiB * MiB,
    contextBytes: sizes.contextMiB * MiB,
    bandwidthBytesPerSecond: sizes.gigabytesPerSecond * 1e9,
    fp32FlopsPerSecond: sizes.fp32Teraflops * 1e12,
    allocationStepBytes: 2 * MiB,
    noise: 0.008,
  };
}

export const H100 = {
  ...card('NVIDIA H100 80GB HBM3', 'nvidia', {
    totalMiB: 81_559,
    reservedMiB: 330,
    contextMiB: 527,
    gigabytesPerSecond: 3100,
    fp32Teraflops: 64,
  }),
  ecc: true,
  residentThreads: 270_336,
  matrixFlopsPerSecond: { bf16: 640e12, fp16: 640e12, tf32: 320e12, fp8: 1250e12, fp64: 60e12 },
};
export const A100 = {
  ...card('NVIDIA A100-SXM4-40GB', 'nvidia', {
    totalMiB: 40_960,
    reservedMiB: 450,
    contextMiB: 416,
    gigabytesPerSecond: 1400,
    fp32Teraflops: 19,
  }),
  ecc: true,
  residentThreads: 221_184,
  matrixFlopsPerSecond: { bf16: 295e12, fp16: 295e12, tf32: 147e12, fp64: 19e12 },
};
export const L40S = {
  ...card('NVIDIA L40S', 'nvidia', {
    totalMiB: 46_068,
    reservedMiB: 560,
    contextMiB: 424,
    gigabytesPerSecond: 720,
    fp32Teraflops: 86,
  }),
  ecc: true,
  residentThreads: 218_112,
  matrixFlopsPerSecond: { bf16: 340e12, fp16: 340e12, tf32: 170e12, fp8: 670e12 },
};
export const T4 = {
  ...card('Tesla T4', 'nvidia', {
    totalMiB: 15_360,
    reservedMiB: 430,
    contextMiB: 102,
    gigabytesPerSecond: 250,
    fp32Teraflops: 7.5,
  }),
  ecc: true,
  residentThreads: 40_960,
  matrixFlopsPerSecond: { fp16: 48e12 },
};
export const RTX_4090 = {
  ...card('NVIDIA GeForce RTX 4090', 'nvidia', {
    totalMiB: 24_564,
    reservedMiB: 350,
    contextMiB: 390,
    gigabytesPerSecond: 930,
    fp32Teraflops: 79,
  }),
  residentThreads: 196_608,
  matrixFlopsPerSecond: { bf16: 165e12, fp16: 165e12, tf32: 82e12, fp8: 325e12 },
};
export const GTX_970 = {
  ...card('NVIDIA GeForce GTX 970', 'nvidia', {
    totalMiB: 4096,
    reservedMiB: 58,
    contextMiB: 62,
    gigabytesPerSecond: 145,
    fp32Teraflops: 3.7,
  }),
  slowBytes: 512 * MiB,
};
export const RADEON = card('AMD Radeon RX 7900 XTX', 'amd', {
  totalMiB: 24_560,
  reservedMiB: 96,
  contextMiB: 180,
  gigabytesPerSecond: 860,
  fp32Teraflops: 58,
});
export const ARC = {
  ...card('Intel(R) Arc(TM) A770 Graphics', 'intel', {
    totalMiB: 16_288,
    reservedMiB: 620,
    contextMiB: 90,
    gigabytesPerSecond: 410,
    fp32Teraflops: 17,
  }),
  maxAllocationBytes: 4096 * MiB,
};

/** Its driver hands out host RAM once the card is full. */
export const SPILLING = {
  ...card('NVIDIA GeForce RTX 3060', 'nvidia', {
    totalMiB: 12_288,
    reservedMiB: 240,
    contextMiB: 110,
    gigabytesPerSecond: 330,
    fp32Teraflops: 12,
  }),
  spillBytes: 4096 * MiB,
  matrixFlopsPerSecond: { bf16: 26e12, fp16: 26e12, tf32: 13e12 },
};
/** It grants larger buffers than its offsets reach. */
export const CORRUPTING = {
  ...card('Intel(R) Arc(TM) B580 Graphics', 'intel', {
    totalMiB: 12_216,
    reservedMiB: 480,
    contextMiB: 90,
    gigabytesPerSecond: 400,
    fp32Teraflops: 13,
  }),
  wrapsAtBytes: 4096 * MiB,
};
