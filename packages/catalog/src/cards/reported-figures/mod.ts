import { AMD_FIGURES } from './amd.ts';
import { APPLE_FIGURES } from './apple.ts';
import { INTEL_FIGURES } from './intel.ts';
import { NVIDIA_GEFORCE_GTX } from './nvidia-geforce-gtx.ts';
import { NVIDIA_GEFORCE_RTX } from './nvidia-geforce-rtx.ts';
import { NVIDIA_PROFESSIONAL } from './nvidia-professional.ts';
import type { FigureRows } from './row.ts';

/**
 * Model-collected from public logs, and none of it measured by Tare.
 *
 * A figure is taken where a program prints it at its start and the source names the card. Of several like cards in one
 * log, the first counts. Left out are: a card with another job on it (shown, or with under half of its memory free),
 * a raised or lowered limit, MIG slices, virtual GPUs, a Mac whose RAM is open, a test's made-up output, and hashcat's
 * OpenCL figures, which are guessed or rounded. Ollama's figure counts as the monitor's where its total is the whole
 * memory on Linux, as in its newer versions.
 *
 * Where a note says that the system is inferred, it follows from paths, the driver's number or CUDA's total, which is
 * the whole memory on Windows and lacks the driver's reserve on Linux. It never follows from the free figure.
 */
export const GATHERED_ROWS: FigureRows[] = [
  AMD_FIGURES,
  APPLE_FIGURES,
  INTEL_FIGURES,
  NVIDIA_GEFORCE_GTX,
  NVIDIA_GEFORCE_RTX,
  NVIDIA_PROFESSIONAL,
];
