import { type CardFit, type Estimate, fitCard, whyUnsuited } from '@tare/analysis';
import type { Card, Price } from '@tare/catalog';
import type { Api, Finding, Workload } from '@tare/schema';
import { advertisedBytesOf, type Candidate, type FitDevice, type FitOrigin } from './candidates.ts';
import { diesOf } from './card-traits.ts';

export type { Price };

/** What a verdict rests on. */
export interface VerdictEvidence {
  origin: FitOrigin;
  /** The catalogue's model. */
  cardId: string | null;
  driver: string | null;
  api: Api | null;
  ecc: boolean | null;
  reportId: string | null;
  measuredAt: string | null;
  estimatedFrom: Estimate['from'] | null;
  /** How an estimated usable figure was reached. */
  reasons: string[];
  /** Of an estimate: the setup that it holds for, and what a job would run on. */
  assumes: Estimate['assumes'] | null;
  runtime: string | null;
  /** The devices that one such card is. The figures are one's, and a count of cards counts them. */
  dies: number;
}

export interface JudgedCard extends CardFit, VerdictEvidence {
  name: string;
  /** The size on the box, where the catalogue knows the card. */
  advertisedBytes: number | null;
  price: Price | null;
  /** Why it is a poor choice for the job, whatever its memory holds. */
  caution: string | null;
  devices: FitDevice[];
  /** Those of the card's findings that bear on a job. */
  findings: Finding[];
}

const JOB_FINDINGS = new Set(['display', 'api-cap', 'spill', 'host-fallback', 'corruption']);

export function priceOf(card: Card | null): Price | null {
  return card?.price ?? null;
}

export function evidenceOf({ origin, card, report, estimate, cardMemory }: Candidate): VerdictEvidence {
  return {
    origin,
    cardId: card?.id ?? null,
    driver: report?.device.driver ?? null,
    api: cardMemory.api,
    ecc: report?.device.ecc ?? null,
    reportId: report?.id ?? null,
    measuredAt: report?.measuredAt ?? null,
    estimatedFrom: estimate?.from ?? null,
    reasons: estimate?.reasons ?? [],
    assumes: estimate?.assumes ?? null,
    runtime: estimate?.runtime ?? null,
    dies: diesOf({ card, report }),
  };
}

export function judgeCandidates(workload: Workload, candidates: Candidate[]): JudgedCard[] {
  // Most of the catalogue shares a few sizes, and so a few estimates.
  const fits = new Map<string, CardFit>();
  return candidates.map((candidate) => {
    const { name, card, report, cardMemory, devices } = candidate;
    const key = JSON.stringify(cardMemory);
    const fit = fits.get(key) ?? fitCard(workload, cardMemory);
    fits.set(key, fit);
    const findings = report?.findings.filter(({ code }) => JOB_FINDINGS.has(code)) ?? [];
    return {
      name,
      advertisedBytes: advertisedBytesOf(candidate),
      ...fit,
      ...evidenceOf(candidate),
      price: priceOf(card),
      caution: whyUnsuited(workload, card),
      findings,
      devices,
    };
  });
}
