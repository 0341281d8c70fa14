// The effect of a driver or an API: a difference on the same card, or else between like cards.
import { compareValues } from '../compare/mod.ts';
import { CAUSE_METRICS, driftMetricsFor } from '../drift/effects.ts';
import { type Difference, differencesBetween } from '../drift/mod.ts';
import type { PairedEffect } from './effect.ts';
import { betweenLikeCards, likeCards } from './like-cards.ts';
import type { Contrast, SetupPairs } from './pairs.ts';
import { figureColumnsOf, onSameCards } from './same-card.ts';

function alongsideOf({ from, to }: Contrast, setups: SetupPairs): Difference[] {
  const all = [...setups].flatMap(([before, afters]) =>
    [...afters].flatMap((after) => differencesBetween(before, after)),
  );
  const others = all.filter((one) => one.setting !== 'totalBytes' && !(one.from === from && one.to === to));
  const distinct = new Map(others.map((difference) => [JSON.stringify(difference), difference]));
  return [...distinct].sort(([a], [b]) => compareValues(a, b)).map(([, difference]) => difference);
}

/** One for each figure that drift judges and that both sides have, by one method and as more than a lower bound. */
export function effectsOf(contrast: Contrast, untilMs = Infinity): PairedEffect[] {
  const { from, to, cards, setup } = contrast;
  const alongside = alongsideOf(contrast, contrast.setups);
  return figureColumnsOf([...driftMetricsFor(setup.display), ...CAUSE_METRICS], cards, untilMs).flatMap((column) => {
    const { metric } = column;
    const paired = onSameCards(column, cards, untilMs);
    if (paired) return { from, to, metric, ...paired, alongside };
    const like = likeCards(metric, contrast, untilMs);
    if (!like) return [];
    const later = new Set(like[1].map((reading) => reading.setup));
    const crossed = new Map(like[0].map((reading) => [reading.setup, later]));
    return { from, to, metric, ...betweenLikeCards(metric, like), alongside: alongsideOf(contrast, crossed) };
  });
}
