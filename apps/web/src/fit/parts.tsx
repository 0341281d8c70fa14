import type { Verdict } from '@tare/analysis';
import type { VerdictEvidence } from '@tare/answers';
import { useRequestContext } from 'hono/jsx-renderer';
import { Badge, paths, pathWith, type Tone, type View } from '../frame/mod.ts';

const VERDICT_TONES: Record<Verdict, Tone> = { fits: 'good', tight: 'warn', unknown: 'plain', no: 'bad' };

export function VerdictBadge({ verdict }: { verdict: Verdict }): View {
  return <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge>;
}

/** The page that shows where a card's figures come from. */
export function evidencePath({ reportId, cardId }: VerdictEvidence): string {
  return reportId === null ? `/catalog/${encodeURIComponent(cardId ?? '')}` : paths.report(reportId);
}

/** Inside a component: an estimated card's page opens with the setup that this page was asked for. */
export function useEvidencePath(card: VerdictEvidence): string {
  const { os, ecc, display } = useRequestContext().req.query();
  return pathWith(evidencePath(card), card.reportId === null ? { os, ecc, display } : {});
}
