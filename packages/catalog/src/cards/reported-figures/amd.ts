import { tnAngel } from './repositories.ts';
import type { FigureRows } from './row.ts';

// biome-ignore format: one figure a line
export const AMD_FIGURES: FigureRows = {
  'amd-instinct-mi210': [
    ['free', 65_416, 'llama.cpp', 'rocm', 'linux', 'https://github.com/pestopoppa/epyc-root/blob/d39215fd32a6061b781f4d57860a528c02a28e11/progress/2026-07/2026-07-02-mi210.md', { total: 65_520, note: 'The system is inferred.' }],
  ],
  'amd-instinct-mi250-or-mi250x-one-die': [
    ['total', 65_520, 'llama.cpp', 'rocm', 'linux', 'ggml-org/llama-install.sh#21', { note: 'The system is inferred.' }],
  ],
  'amd-instinct-mi300x': [
    ['free', 196_086, 'hashcat', 'rocm', 'linux', tnAngel('GPU/AMD Instinct MI300X/AMD Instinct MI300X — Shadeform.ai + HotAisle v6.2.6.md'), { total: 196_592, note: 'A reprinted log; the system is inferred.' }],
  ],
  'amd-instinct-mi355x': [
    ['free', 294_310, 'llama.cpp', 'rocm', 'linux', 'https://github.com/farbodtavakkoli/OTel/blob/6f7791c059822d1a817982cb06e3b9d7393de56b/inference/llamacpp/README.md', { total: 294_896 }],
  ],
  'amd-radeon-ai-pro-r9700': [
    ['free', 32_538, 'llama.cpp', 'rocm', 'linux', 'ggml-org/llama.cpp#26208', { total: 32_624, note: 'Passed through to a virtual machine.' }],
    ['total', 30_576, 'amd-smi', null, 'linux', 'ROCm/rccl-tests#162', { ecc: true, note: 'ECC is inferred from its count of uncorrectable errors.' }],
  ],
  'amd-radeon-rx-570-4gb': [
    ['free', 3_968, 'hashcat', 'rocm', 'windows', 'hashcat/hashcat#4221', { total: 4_096, driver: '22.5.1' }],
  ],
  'amd-radeon-rx-6600-xt': [
    ['free', 8_136, 'llama.cpp', 'rocm', 'linux', 'ggml-org/llama.cpp#15202'],
  ],
  'amd-radeon-rx-6800-xt': [
    ['free', 16_226, 'ollama', 'rocm', 'windows', 'ollama/ollama#10426'],
  ],
  'amd-radeon-rx-6900-xt': [
    ['free', 16_342, 'hashcat', 'rocm', 'linux', 'hashcat/hashcat#4346', { total: 16_368 }],
    ['free', 16_240, 'hashcat', 'rocm', 'windows', 'hashcat/hashcat#3815', { total: 16_368 }],
  ],
  'amd-radeon-rx-7900-gre': [
    ['free', 16_322, 'llama.cpp', 'rocm', 'linux', 'ROCm/legacy-rocm-build#5104'],
  ],
  'amd-radeon-rx-7900-xtx': [
    ['free', 24_506, 'llama.cpp', 'rocm', 'linux', 'ollama/ollama#11265'],
    ['free', 24_432, 'hashcat', 'rocm', 'windows', 'hashcat/hashcat#3948', { total: 24_560 }],
    ['free', 24_510, 'llama.cpp', 'rocm', 'linux', 'ggml-org/llama.cpp#23934', { total: 24_560 }],
  ],
  'amd-radeon-rx-9070-xt': [
    ['free', 16_048, 'llama.cpp', 'rocm', 'linux', 'https://github.com/apollo-mg/Project-Apollo/blob/1dab3b3fd1ddb02a5009e46692d828eb8dd148f5/llama_server.log'],
  ],
};
