import { execFile, execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { scratchDir } from '../../../../../test/support/tare.ts';
import { EMPTY_PTX, ENTRY, kernelPtx, localMemoryPtx } from '../kernels.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { matrixPtx } from './ptx.ts';

const CAPABILITIES = [50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110, 120, 121];

/** No one release knows them all: CUDA 13 begins at sm_75, and CUDA 12 lacks sm_88 and calls sm_110 sm_101. */
const assemblers = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'ptxas'))
  .filter((program) => existsSync(program))
  .map((program) => ({ program, help: execFileSync(program, ['--help'], { encoding: 'utf8' }) }));

function offeredTo(capability: number) {
  const plain = [
    'fill',
    'verify',
    'copy',
    'triad',
    'link',
    'chase',
    'fp32',
    'fp64',
    ...(capability >= 53 ? ['fp16'] : []),
  ];
  const matrix = INSTRUCTIONS.filter(({ isOfferedTo }) => isOfferedTo(capability));
  return [EMPTY_PTX, localMemoryPtx(4096), ...plain.map((kernel) => kernelPtx(kernel, 1)), ...matrix.map(matrixPtx)];
}

/** One module for all kernels with the same header, since starting the assembler costs more than most of them. */
function modulesOf(kernels: string[]) {
  const modules = new Map<string, string>();
  for (const [index, ptx] of kernels.entries()) {
    const [header, entry] = ptx.split(`.visible .entry ${ENTRY}`);
    modules.set(header, `${modules.get(header) ?? header}\n.visible .entry kernel${index}${entry}`);
  }
  return [...modules.values()];
}

describe.each(CAPABILITIES)('sm_%i', (capability) => {
  const assembler = assemblers.find(({ help }) => help.includes(`'sm_${capability}'`));

  // .ci/run installs one that goes from sm_50 to sm_121. Tare itself needs no toolkit, so `npm test` does without.
  test.skipIf(!assembler)('takes every kernel that it is offered, and keeps them in registers', async () => {
    for (const ptx of modulesOf(offeredTo(capability))) {
      const file = join(scratchDir(), 'kernels.ptx');
      writeFileSync(file, ptx);
      const target = `sm_${capability}${ptx.includes('.target sm_90a') ? 'a' : ''}`;
      const flags = ['--verbose', `--gpu-name=${target}`, file, '-o', `${file}.cubin`];
      const { stderr } = await promisify(execFile)(assembler.program, flags);
      expect(stderr).toContain('Compiling entry function');
      expect(stderr).not.toMatch(/[1-9]\d* bytes spill stores|Performance Loss/);
    }
  });
});
