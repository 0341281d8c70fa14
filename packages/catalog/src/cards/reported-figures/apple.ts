import { xiongjieDai } from './repositories.ts';
import type { FigureRows } from './row.ts';

// biome-ignore format: one figure a line
export const APPLE_FIGURES: FigureRows = {
  'apple-m1-16gb': [
    ['working-set', 10_922.67, 'ollama', 'metal', 'macos', 'ise-uiuc/magicoder#19', { step: 0.01 }],
    ['working-set', 10_922.67, 'ollama', 'metal', 'macos', 'https://github.com/KolkataKubernetes/snap_dollar_entry/blob/431714282e144e19b498738fdb9de4d35c5d61b3/abawd_llm/ollama.log', { step: 0.01 }],
  ],
  'apple-m1-8gb': [
    ['working-set', 5_461.34, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 3/Mac/M1_8GB.ipynb'), { step: 0.01 }],
  ],
  'apple-m1-max-32gb': [
    ['working-set', 21_845.34, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 2/Mac/M1max_32GB.ipynb'), { step: 0.01 }],
    ['working-set', 21_845.34, 'llama.cpp', 'metal', 'macos', 'ggml-org/llama.cpp#2011', { step: 0.01 }],
  ],
  'apple-m1-max-64gb': [
    ['working-set', 49_152, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 3/Mac/M1max_64GB.ipynb'), { step: 0.01 }],
  ],
  'apple-m1-pro-16gb': [
    ['working-set', 12_124.18, 'ollama', 'metal', 'macos', 'https://github.com/W00t3k/mainframe-ai/blob/0969130c23303ceee01e7c61b67240caf2a8cbf5/ollama.log', { step: 0.01, note: 'From January 2026.' }],
  ],
  'apple-m1-pro-32gb': [
    ['working-set', 21_845, 'hashcat', 'metal', 'macos', 'hashcat/hashcat#3427', { osVersion: '13.0', note: 'The RAM is inferred: only the largest M1 Pro holds this much.' }],
  ],
  'apple-m2-8gb': [
    ['working-set', 5_461.34, 'chatglm.cpp', 'metal', 'macos', 'li-plus/chatglm.cpp#76', { step: 0.01 }],
  ],
  'apple-m2-max-32gb': [
    ['working-set', 21_845.34, 'ollama', 'metal', 'macos', 'ollama/ollama#434', { step: 0.01 }],
  ],
  'apple-m2-max-96gb': [
    ['working-set', 73_728, 'llama.cpp', 'metal', 'macos', 'ggml-org/llama.cpp#3213', { step: 0.01 }],
  ],
  'apple-m2-ultra-192gb': [
    ['working-set', 147_456, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 3/Mac/M2ultra_192GB.ipynb'), { step: 0.01 }],
  ],
  'apple-m3-16gb': [
    ['working-set', 10_922.67, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 2/Mac/M3_16GB.ipynb'), { step: 0.01 }],
    ['working-set', 12_124.16, 'llmfit', 'metal', 'macos', 'AlexsJones/llmfit#754', { step: 10.24, note: 'From July 2026.' }],
  ],
  'apple-m3-max-128gb': [
    ['working-set', 110_100.49, 'ollama', 'metal', 'macos', 'https://github.com/MarvellianRohit/Nexus-AI/blob/5c76338c8d4f42b0d93224009c64b7132b98565b/ollama.log', { step: 0.01, note: 'From February 2026.' }],
  ],
  'apple-m3-max-48gb': [
    ['working-set', 36_864, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 2/Mac/M3max_48GB.ipynb'), { step: 0.01 }],
  ],
  'apple-m3-max-64gb': [
    ['working-set', 49_152, 'llama.cpp', 'metal', 'macos', xiongjieDai('LLaMA 3/Mac/M3max_64GB.ipynb'), { step: 0.01 }],
  ],
  'apple-m3-pro-18gb': [
    ['working-set', 13_639, 'llama.cpp', 'metal', 'macos', 'https://github.com/ddmanyes/Evo_PRISM/blob/f612c91d08bf3e962ed53f3b97807624a55d3ed9/logs/llama_server.log'],
  ],
  'apple-m4-16gb': [
    ['working-set', 10_926.08, 'MLX', 'metal', 'macos', 'exo-explore/exo#1672', { step: 10.24, osVersion: '15.6' }],
    ['working-set', 10_922.67, 'llama.cpp', 'metal', 'macos', 'https://github.com/on1659/RadarCustomLLM_Game/blob/a3252c2fb786252d3c47d78fa238e2d90d820cae/llama-server.log', { step: 0.01, note: "The RAM is from the repository's notes." }],
  ],
  'apple-m5-max-128gb': [
    ['working-set', 110_100.48, 'ds4', 'metal', 'macos', 'antirez/ds4#893', { step: 10.24, osVersion: '26' }],
    ['working-set', 110_100.48, 'llama.cpp', 'metal', 'macos', 'https://github.com/TheTom/turboquant_plus/blob/ba52ad107d1fdd02bc9be8fd85308226b75c905b/benchmark-results-raw/kld_dense_q4_0.log', { step: 0.01 }],
  ],
  'apple-m5-pro-48gb': [
    ['working-set', 38_338.57, 'llama.cpp', 'metal', 'macos', 'https://github.com/urika/llama-defender/blob/6d9b00e5fe0773089f22ae483ac86a40d5fb639d/logs/llama-server.log', { step: 0.01, note: "The RAM is from the repository's notes." }],
  ],
};
