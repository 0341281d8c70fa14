import { type Holder, MiB } from '@tare/schema';
import { describeProcess } from './files.ts';
import type { CardUsage } from './monitor.ts';
import { type Answer, type Nvml, STATUS } from './nvml-bindings.ts';
import { cardFault, isCardFailure } from './nvml-faults.ts';
import type { NvmlUnit } from './nvml-units.ts';

const NOT_AVAILABLE = 2n ** 64n - 1n;
/** GTK 4 programs draw through Vulkan, which puts them in the compute list too. A CUDA context takes more than this. */
const WINDOW_BYTES = 64 * MiB;
/** Parts of a desktop that are in both lists at any size. /proc cuts a name to 15 letters. */
const DESKTOP_PROGRAMS =
  /^(Xorg$|Xwayland$|gnome-|kwin_|plasmashell$|nautilus$|ptyxis$|chrome$|chromium|firefox|code$)/;
const INTERPRETERS = /^(python|julia$|node$)/;

interface CardMemory {
  totalBytes: number;
  reservedBytes: number | null;
  usedBytes: number;
}

export function memoryOf(nvml: Nvml, { handle }: NvmlUnit): Answer<CardMemory> {
  const v2 = nvml.struct('memoryV2', 'nvmlDeviceGetMemoryInfo_v2', handle).value;
  const { status, value } = v2
    ? { status: STATUS.success, value: v2 }
    : nvml.struct('memory', 'nvmlDeviceGetMemoryInfo', handle);
  const reservedBytes = v2 && Number(v2.reserved);
  return { status, value: value && { totalBytes: Number(value.total), reservedBytes, usedBytes: Number(value.used) } };
}

function processesOf(nvml: Nvml, { handle }: NvmlUnit, kind: 'compute' | 'graphics'): Holder[] | null {
  const name = kind === 'compute' ? 'nvmlDeviceGetComputeRunningProcesses' : 'nvmlDeviceGetGraphicsRunningProcesses';
  const v2 = nvml.list('processV2', `${name}_v2`, handle);
  const { value } = v2.status === STATUS.functionNotFound ? nvml.list('process', name, handle) : v2;
  const holders = value?.map(({ pid, usedGpuMemory }) => ({
    pid,
    ...describeProcess(pid),
    kind,
    bytes: usedGpuMemory === NOT_AVAILABLE ? null : Number(usedGpuMemory),
  }));
  return holders ?? null;
}

/** Whether a process that is in both lists is a desktop's program, and not a job that also draws. */
function isDesktopProgram({ name, bytes }: Holder): boolean {
  if (INTERPRETERS.test(name ?? '')) return false;
  return DESKTOP_PROGRAMS.test(name ?? '') || (bytes ?? Infinity) <= WINDOW_BYTES;
}

/** Each process once, as `graphics` if it only serves a desktop. */
function holdersOf(nvml: Nvml, unit: NvmlUnit): Holder[] | null {
  const compute = processesOf(nvml, unit, 'compute');
  if (!compute) return null;
  const graphics = processesOf(nvml, unit, 'graphics') ?? [];
  const isIn = (list: Holder[], { pid }: Holder): boolean => list.some((holder) => holder.pid === pid);
  const onlyDrawing = graphics.filter((holder) => !isIn(compute, holder));
  const hasDesktop = (): boolean =>
    onlyDrawing.length > 0 || nvml.number('nvmlDeviceGetDisplayActive', unit.card) === 1;
  // Windows has every desktop program in both lists, with no size.
  const isDesktop = (holder: Holder): boolean =>
    isIn(graphics, holder) && (process.platform === 'win32' || (isDesktopProgram(holder) && hasDesktop()));
  return [
    ...compute.map((holder): Holder => (isDesktop(holder) ? { ...holder, kind: 'graphics' } : holder)),
    ...onlyDrawing,
  ];
}

export function usageOf(nvml: Nvml, unit: NvmlUnit): CardUsage {
  const holders = holdersOf(nvml, unit);
  const { status, value } = memoryOf(nvml, unit);
  const usage = { usedBytes: value?.usedBytes ?? null, holders };
  // Only root may read the sum over a card in MIG mode, which is a unit while it has no slice.
  const isMigSum =
    status === STATUS.noPermission && unit.handle === unit.card && nvml.isEnabled('nvmlDeviceGetMigMode', unit.card);
  return isCardFailure(status) && !isMigSum ? { ...usage, fault: cardFault(status, unit) } : usage;
}
