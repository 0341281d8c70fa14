// The made-up lab's jobs. The same host always gets the same ones.
import { createHash } from 'node:crypto';
import { overlapMs, TIER_MS, type TimeRange } from '@tare/analysis';
import { GiB, type Heartbeat, MiB, roundDown, type UsageJob } from '@tare/schema';

export type LabCard = Heartbeat['cards'][number];

interface JobKind extends Pick<UsageJob, 'process' | 'framework'> {
  users: string[];
  memoryShares: [least: number, most: number];
  maxHours: number;
  utilizationPercent: number;
}

const TRAINING: JobKind = {
  process: 'python3',
  framework: 'pytorch',
  users: ['vision-1', 'vision-2', 'language-1'],
  memoryShares: [0.3, 0.99],
  maxHours: 20,
  utilizationPercent: 92,
};
const JOB_KINDS: JobKind[] = [
  TRAINING,
  { ...TRAINING, memoryShares: [0.1, 0.5], maxHours: 4, utilizationPercent: 70 },
  { ...TRAINING, users: ['student-1', 'student-2'], memoryShares: [0.05, 0.3], maxHours: 3, utilizationPercent: 45 },
  { ...TRAINING, process: 'gmx', framework: null, users: ['chemistry-1'], memoryShares: [0.03, 0.12], maxHours: 14 },
  { ...TRAINING, process: 'ocean', framework: null, users: ['climate-1'], memoryShares: [0.55, 0.7], maxHours: 10 },
  { ...TRAINING, framework: 'jax', users: ['physics-1'], memoryShares: [0.76, 0.76], maxHours: 8 },
  { ...TRAINING, process: 'vllm', framework: 'vllm', memoryShares: [0.9, 0.9], maxHours: 8, utilizationPercent: 35 },
  // A notebook that was left open.
  {
    ...TRAINING,
    process: 'ipykernel',
    users: ['student-1', 'vision-2'],
    memoryShares: [0.05, 0.4],
    maxHours: 12,
    utilizationPercent: 0,
  },
];

export interface DemoJob extends TimeRange, Pick<JobKind, 'process' | 'framework' | 'utilizationPercent'> {
  number: number;
  user: string;
  cards: LabCard[];
  peakBytes: number;
}

/** From 0 up to 1, and the same for the same words. */
function seededRandom(...words: unknown[]): number {
  return createHash('sha256').update(words.join(' ')).digest().readUInt32BE() / 2 ** 32;
}

const cardBytesOf = (card: LabCard): number => (card.totalBytes ?? 0) - (card.reservedBytes ?? 0);

/** Large cards are in demand. For three days in every two weeks, a deadline has jobs wait for every card. */
function pauseMs(card: LabCard, atMs: number, random: number): number {
  const isRush = Math.floor(atMs / TIER_MS.day) % 14 < 3;
  const maxHours = isRush ? 0.3 : (320 * GiB) / cardBytesOf(card);
  return roundDown(random * maxHours * TIER_MS.hour, TIER_MS.sample);
}

function pastJobs(cards: LabCard[], card: LabCard, period: TimeRange, earlier: DemoJob[]): DemoJob[] {
  const taken = earlier.filter((job) => job.cards.includes(card));
  const partner = cards.indexOf(card) % 2 === 0 ? cards[cards.indexOf(card) + 1] : undefined;
  const partnerTaken = earlier.filter((job) => partner && job.cards.includes(partner));
  const jobs: DemoJob[] = [];
  for (let atMs = period.fromMs, round = 0; atMs < period.toMs; round++) {
    const random = (what: string): number => seededRandom(card.device.id, round, what);
    const pick = <Item>(items: Item[], what: string): Item => items[Math.floor(random(what) * items.length)] as Item;
    const {
      users,
      memoryShares: [least, most],
      maxHours,
      ...kind
    } = pick(JOB_KINDS, 'kind');
    const fromMs = atMs + pauseMs(card, atMs, random('pause'));
    const wantedMs = TIER_MS.sample + roundDown(random('length') * maxHours * TIER_MS.hour, TIER_MS.sample);
    const next = taken.find((job) => job.toMs > fromMs);
    const range = { fromMs, toMs: Math.min(fromMs + wantedMs, next?.fromMs ?? period.toMs) };
    atMs = range.toMs > fromMs ? range.toMs : (next?.toMs ?? period.toMs);
    if (range.toMs <= fromMs) continue;
    const isPair = partner && random('pair') < 0.25 && partnerTaken.every((job) => overlapMs(job, range) === 0);
    jobs.push({
      ...kind,
      ...range,
      number: 0,
      user: pick(users, 'user'),
      cards: isPair ? [card, partner] : [card],
      peakBytes: roundDown((least + random('size') * (most - least)) * cardBytesOf(card), 2 * MiB),
    });
  }
  return jobs;
}

/** The jobs of one host, the earliest first. Those that its cards hold now have no end, and the other cards end idle. */
export function planJobs(cards: LabCard[], period: TimeRange): DemoJob[] {
  const lastEndMs = roundDown(period.toMs - TIER_MS.hour, TIER_MS.sample);
  const jobs = cards
    .filter(({ occupancy }) => occupancy === 'busy')
    .map((card): DemoJob => {
      const fromMs = lastEndMs - Math.floor(seededRandom(card.device.id) * 60) * TIER_MS.hour;
      const process = card.holders[0]?.name ?? TRAINING.process;
      const { framework, utilizationPercent } = TRAINING;
      const held = { fromMs, toMs: Infinity, cards: [card], peakBytes: card.usedBytes ?? 0 };
      return { ...held, number: 0, user: 'language-1', process, framework, utilizationPercent };
    });
  for (const card of cards) jobs.push(...pastJobs(cards, card, { ...period, toMs: lastEndMs }, jobs));
  const firstNumber = 10_000 * Math.floor(1 + 89 * seededRandom(cards[0]?.device.id));
  return jobs.sort((a, b) => a.fromMs - b.fromMs).map((job, index) => ({ ...job, number: firstNumber + index }));
}
