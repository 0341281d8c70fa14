import type { DriverFault } from '@tare/schema';
import { formatPciAddress } from '../native.ts';
import type { Nvml } from './nvml-bindings.ts';
import { cardFault, cardsOfModule, driverFault, isCardFailure } from './nvml-faults.ts';

/** A whole card, or a MIG slice, whose clocks, link and firmware are its card's. The names outlive a lost card. */
export interface NvmlUnit {
  id: string;
  name: string | null;
  handle: bigint;
  card: bigint;
  cardId: string;
  /** The card's number in NVML and nvidia-smi. */
  index: number;
  pciAddress: string | null;
  pciId: string | null;
}

const indices = (count: number | bigint | null): number[] => [...Array(Number(count)).keys()];

function slicesOf(nvml: Nvml, whole: NvmlUnit): NvmlUnit[] {
  if (!nvml.isEnabled('nvmlDeviceGetMigMode', whole.card)) return [];
  return indices(nvml.number('nvmlDeviceGetMaxMigDeviceCount', whole.card)).flatMap((slice) => {
    const handle = nvml.word('nvmlDeviceGetMigDeviceHandleByIndex', whole.card, slice).value;
    const id = handle === null ? null : nvml.text('nvmlDeviceGetUUID', handle).value;
    return handle !== null && id ? [{ ...whole, id, handle, name: nvml.text('nvmlDeviceGetName', handle).value }] : [];
  });
}

/** The card's units, or the status with which it failed. */
function unitsAt(nvml: Nvml, index: number): NvmlUnit[] | number {
  const { status, value: card } = nvml.word('nvmlDeviceGetHandleByIndex_v2', index);
  if (card === null) return status;
  const uuid = nvml.text('nvmlDeviceGetUUID', card);
  if (!uuid.value) return isCardFailure(uuid.status) ? uuid.status : [];
  const pci = nvml.struct('pci', 'nvmlDeviceGetPciInfo_v3', card).value;
  const whole: NvmlUnit = {
    id: uuid.value,
    name: nvml.text('nvmlDeviceGetName', card).value,
    handle: card,
    card,
    cardId: uuid.value,
    index,
    pciAddress: pci && formatPciAddress(pci.domain, pci.bus, pci.device),
    pciId: pci && `10de:${(pci.pciDeviceId >>> 16).toString(16).padStart(4, '0')}`,
  };
  const slices = slicesOf(nvml, whole);
  return slices.length > 0 ? slices : [whole];
}

export function findUnits(nvml: Nvml): { units: NvmlUnit[]; faults: DriverFault[] } {
  const count = nvml.word('nvmlDeviceGetCount_v2');
  if (count.value === null) return { units: [], faults: [driverFault(count.status)] };
  const found = indices(count.value).map((index) => unitsAt(nvml, index));
  const faults = found.flatMap((status, index) => {
    if (typeof status !== 'number') return [];
    // NVML counts in the order of the bus too, but in a container only some of the module's cards.
    const labels = cardsOfModule();
    return [cardFault(status, { index, ...(labels.length === found.length && labels[index]) })];
  });
  return { units: found.flatMap((units) => (typeof units === 'number' ? [] : units)), faults };
}
