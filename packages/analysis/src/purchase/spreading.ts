// Spreads a saved job over the cards of an option.
import { mostCardsFor, obstacleToSpreading, type Workload } from '@tare/schema';
import { type CardMemory, fewestCards, holds, type Judgement, judge, VERDICTS } from '../fit/mod.ts';
import { RECORDED_PEAK } from '../fit/recording.ts';

/** A recorded peak says nothing of how its program could divide it, unless its owner gave it several cards. */
export function canSpread({ arrays, cards = 1 }: Workload): boolean {
  return cards !== 1 || !arrays.some(({ name }) => name === RECORDED_PEAK);
}

/** The job on one kind of card. */
interface JobOnCard {
  judgeOver(devices: number): Judgement;
  devicesNeeded: number | null;
}

export class JobSpreading {
  /** The devices that it was saved for. */
  readonly leastDevices: number;
  private readonly mostDevices: number;
  /** Most of the catalogue shares a few sizes, so cards that are alike share their judgements. */
  private readonly byCardMemory = new Map<string, JobOnCard>();
  private readonly widestByDevices = new Map<number, number>();

  constructor(private readonly workload: Workload) {
    this.leastDevices = typeof workload.cards === 'number' ? workload.cards : 1;
    this.mostDevices = canSpread(workload) ? mostCardsFor(workload) : 1;
  }

  /** Null where no number of them is sure to hold it. */
  devicesNeededOn(cardMemory: CardMemory): number | null {
    return this.on(cardMemory).devicesNeeded;
  }

  /** As it was saved where that leaves room, and otherwise over all the devices that it divides between. */
  bestOn(cardMemory: CardMemory, devices: number): Judgement {
    const { judgeOver, devicesNeeded } = this.on(cardMemory);
    const widest = this.widestWithin(devices);
    const asSaved = judgeOver(Math.min(this.leastDevices, widest));
    if (asSaved.verdict === 'fits') return asSaved;
    const overAll = judgeOver(widest);
    const overFewest = judgeOver(Math.min(devicesNeeded ?? Infinity, widest));
    return VERDICTS.indexOf(overFewest.verdict) < VERDICTS.indexOf(overAll.verdict) ? overFewest : overAll;
  }

  /** The most of these devices that the job divides between, which its heads or its grid may limit. */
  private widestWithin(devices: number): number {
    const known = this.widestByDevices.get(devices);
    if (known !== undefined) return known;
    let count = Math.min(devices, this.mostDevices);
    while (count > 1 && obstacleToSpreading(this.workload, count)) count--;
    this.widestByDevices.set(devices, count);
    return count;
  }

  private on(cardMemory: CardMemory): JobOnCard {
    const key = JSON.stringify(cardMemory);
    const jobOnCard = this.byCardMemory.get(key) ?? this.judgeOn(cardMemory);
    this.byCardMemory.set(key, jobOnCard);
    return jobOnCard;
  }

  private judgeOn(cardMemory: CardMemory): JobOnCard {
    const { workload, leastDevices, mostDevices } = this;
    const judgements = new Map<number, Judgement>();
    const judgeOver = (cards: number): Judgement => {
      const judgement = judgements.get(cards) ?? judge({ ...workload, cards }, cardMemory);
      judgements.set(cards, judgement);
      return judgement;
    };
    if (holds(judgeOver(leastDevices).verdict)) return { judgeOver, devicesNeeded: leastDevices };
    return { judgeOver, devicesNeeded: mostDevices > 1 ? fewestCards(workload, cardMemory) : null };
  }
}
