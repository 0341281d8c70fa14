import { type CardMemory, type Estimate, eccShareOf, formatRange, HOST_SHARE_ADVICE, isAmdApu } from '@tare/analysis';
import type { Card } from '@tare/catalog';
import { formatBytes, MiB, type Report } from '@tare/schema';
import { isSliced } from '../estimate/estimator.ts';
import { subjectOfCard } from '../estimate/observations.ts';

interface Subject {
  card: Card | null;
  report: Report | null;
  estimate: Estimate | null;
}

/** Less than this is a login screen's, and not worth a word. */
const NOTABLE_HELD_BYTES = 256 * MiB;

/** The devices that the card is. A driver may also join a card's dies into one. */
export function diesOf({ card, report }: Pick<Subject, 'card' | 'report'>): number {
  return card && (report?.memory.totalBytes ?? 0) < 0.75 * card.advertisedBytes ? card.dies : 1;
}

function eccSwitchOf({ card, report, estimate }: Subject): CardMemory['eccSwitch'] {
  if (card?.ecc !== 'on' && card?.ecc !== 'off') return undefined;
  const isOn = estimate ? estimate.assumes.ecc === 'on' : (report?.device.ecc ?? null);
  const bytes = (card.advertisedBytes / card.dies) * eccShareOf(subjectOfCard(card));
  return isOn === null || bytes === 0 ? undefined : { to: isOn ? 'off' : 'on', bytes: isOn ? bytes : -bytes };
}

function hostShareOf({ card, report }: Subject): CardMemory['hostShare'] {
  const ramBytes = card?.advertisedBytes ?? null;
  if ((card ?? report?.device)?.vendor === 'apple') return { advice: HOST_SHARE_ADVICE.mac, ramBytes };
  const isApu = card ? card.vendor === 'amd' && card.segment === 'system' : report && isAmdApu(report.device);
  // A device's card is chosen by its total, which says little of the RAM behind it.
  return isApu ? { advice: HOST_SHARE_ADVICE.amdApu, ramBytes: report ? null : ramBytes } : undefined;
}

/** What a card had free while others held some of it, beside what it gives when clear. */
function heldNote({ report, estimate }: Subject, { usable }: CardMemory): string | false {
  const heldBytes = report?.memory.otherProcessBytes ?? 0;
  if (heldBytes < NOTABLE_HELD_BYTES || usable.lowBytes === 0) return false;
  // An estimate is of the clear card, and a measurement of what was left.
  const shifted = (bytes: number): string =>
    formatRange({ lowBytes: Math.max(0, usable.lowBytes + bytes), highBytes: Math.max(0, usable.highBytes + bytes) });
  const held = `Others held ${formatBytes(heldBytes)} of this card when it was read`;
  if (!estimate) {
    return `${held}. The verdict is for the ${formatBytes(usable.lowBytes)} that it gave then. Clear, it gives about ${formatBytes(usable.lowBytes + heldBytes)}.`;
  }
  const freeBytes = Math.max(0, estimate.offeredBytes.high - heldBytes);
  return `${held}, so at most ${formatBytes(freeBytes)} were free. The verdict is for the ${shifted(0)} that it gives when clear.`;
}

/** Adds what a verdict should say of this card, and what its owner could change. */
export function withTraits(cardMemory: CardMemory, subject: Subject): CardMemory {
  const dies = diesOf(subject);
  const hasMigOn = subject.report !== null && isSliced(subject.report);
  const notes = [
    dies > 1 &&
      `This card is ${dies} devices with a memory each, and is judged by one. A job spreads over them as over cards, so a count of cards counts its dies.`,
    hasMigOn && 'MIG is on, so a job gets one slice and never the whole card, and no slice is listed.',
    heldNote(subject, cardMemory),
  ].filter((note) => typeof note === 'string');
  const vendor = (subject.card ?? subject.report?.device)?.vendor;
  return {
    ...cardMemory,
    vendor,
    notes,
    isSliced: hasMigOn,
    eccSwitch: eccSwitchOf(subject),
    hostShare: hostShareOf(subject),
  };
}
