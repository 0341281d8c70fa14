import type { FigureRows } from './row.ts';

// biome-ignore format: one figure a line
export const INTEL_FIGURES: FigureRows = {
  'intel-arc-a580': [
    ['total-less-reserved', 7_720.95, 'llama.cpp', 'level-zero', 'linux', 'mattcurf/ollama-intel-gpu#32', { step: 0.95, note: "SYCL's global memory size." }],
  ],
  'intel-arc-a770-16gb': [
    ['total-less-reserved', 15_473.6, 'llama.cpp', 'level-zero', 'linux', 'ggml-org/llama.cpp#6036', { step: 0.01, note: "SYCL's global memory size." }],
    ['total-less-reserved', 15_473, 'llama.cpp', 'level-zero', 'linux', 'ggml-org/llama.cpp#20338', { note: "Equal to SYCL's global memory size, so no reading of free memory." }],
  ],
  'intel-arc-b580': [
    ['free', 10_956.8, 'ollama', 'vulkan', 'linux', 'ollama/ollama#13153', { step: 102.4, note: "Vulkan's budget, with the xe driver." }],
  ],
  'intel-arc-pro-b50': [
    ['free', 15_593, 'llama.cpp', 'level-zero', null, 'ggml-org/llama.cpp#24476', { total: 15_881 }],
  ],
  'intel-arc-pro-b60': [
    ['free', 24_426, 'llama.cpp', 'level-zero', 'linux', 'ggml-org/llama.cpp#24560', { total: 24_480, note: 'The system is inferred.' }],
  ],
  'intel-data-center-gpu-max-1550': [
    ['total-less-reserved', 65_520, 'PyTorch', 'level-zero', 'linux', 'intel/torch-xpu-ops#3585', { driver: '1.6.33578+51', note: 'One of its two dies.' }],
  ],
};
