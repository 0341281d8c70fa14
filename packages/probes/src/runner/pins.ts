import type { CardReading } from '@tare/gpu';
import type { Api, DriverFault } from '@tare/schema';
import { slotOf } from './targets.ts';

/** The environment in which an API shows a process this card and none of its like. Null where it has no such switch. */
export function pinOf(api: Api, { device, rocm }: CardReading): NodeJS.ProcessEnv | null {
  if (api !== 'webgpu' && device.vendor === 'nvidia') return { CUDA_VISIBLE_DEVICES: device.id };
  // The ordinals would count within what is left, and ROCm takes an empty list of them for none given.
  if (api === 'opencl' && rocm?.uuid) return { ROCR_VISIBLE_DEVICES: rocm.uuid, GPU_DEVICE_ORDINAL: '' };
  return null;
}

/** The cards that one list of the API would miss or confuse, so that each needs a process that is shown only it. */
export function cardsToListAlone(api: Api, cards: CardReading[], faults: DriverFault[]): CardReading[] {
  const pinnable = cards.filter((card) => pinOf(api, card));
  if (api === 'cuda') {
    // Beside MIG, CUDA shows one slice and nothing else. Beside a lost card, it may not start at all.
    const hasSlices = pinnable.some(({ device }) => device.partition?.kind === 'mig');
    return hasSlices || faults.some(({ code }) => code === 'card-lost') ? pinnable : [];
  }
  // The cards of an MI300A node differ only in their PCI domain, which AMD's OpenCL does not give.
  const sharesSlot = (card: CardReading): boolean =>
    cards.some((other) => other !== card && slotOf(other.device.pciAddress) === slotOf(card.device.pciAddress));
  return pinnable.filter((card) => card.device.vendor === 'amd' && sharesSlot(card));
}
