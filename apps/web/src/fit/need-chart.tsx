import { formatRange, LIMIT_LABELS, TERM_LABELS, type TermName } from '@tare/analysis';
import { describeHeadroom, formatSetup, formatUsable, type JudgedCard, nameWithCount } from '@tare/answers';
import { type BarRow, type BarSegment, Chart, type Color, type View } from '../frame/mod.ts';
import { useEvidencePath } from './parts.tsx';

const TERM_COLORS: Record<TermName, Color> = {
  arrays: 'blue',
  halos: 'pink',
  rounding: 'slate',
  'model-weights': 'green',
  'model-cache': 'orange',
  'model-adapters': 'teal',
  'model-optimizer': 'orange',
  'model-gradients': 'amber',
  'model-activations': 'blue',
  'model-logits': 'violet',
  'model-gathered': 'red',
  'model-allocator': 'slate',
  'model-runtime': 'pink',
  collectives: 'red',
  'server-reserve': 'slate',
  context: 'amber',
  'local-memory': 'violet',
  'fft-transpose': 'green',
  'fft-workspace': 'teal',
};

/** Past this many times the largest card, a bar is cut off, so that the cards stay visible. */
const MOST_OVERSHOOT = 3;

function noteOn({ verdict, limit, headroomBytes, needEstimated, usableBytes, usableHighBytes }: JudgedCard): string {
  if (verdict === 'unknown' || headroomBytes === null) return verdict;
  if (headroomBytes >= 0 && limit) return `${verdict}, ${LIMIT_LABELS[limit]}`;
  return `${verdict}, ${describeHeadroom(headroomBytes, needEstimated || usableBytes !== usableHighBytes)}`;
}

function rowOf(card: JudgedCard, endBytes: number): BarRow {
  let reachedBytes = 0;
  const segments = card.terms.map((term): BarSegment => {
    const from = reachedBytes;
    reachedBytes = Math.min(endBytes, from + term.highBytes);
    const estimated = term.lowBytes < term.highBytes;
    const name = `${TERM_LABELS[term.name]}${estimated ? ', at most' : ''}`;
    const text = `${TERM_LABELS[term.name]}: ${formatRange(term)}`;
    return { name, from, to: reachedBytes, color: TERM_COLORS[term.name], estimated, text };
  });
  const { usableBytes, usableHighBytes } = card;
  const isRange = usableBytes !== usableHighBytes;
  if (isRange && usableBytes !== null && usableHighBytes !== null) {
    const text = `usable: ${formatUsable(card)}`;
    segments.push({
      name: 'may be usable',
      from: usableBytes,
      to: usableHighBytes,
      color: 'grey',
      estimated: true,
      text,
    });
  }
  return {
    label: nameWithCount(card),
    detail: [formatSetup(card), card.basis].filter(Boolean).join(' · '),
    note: noteOn(card),
    href: useEvidencePath(card),
    segments,
    marker: usableBytes === null ? undefined : { name: isRange ? 'usable, at least' : 'usable', at: usableBytes },
  };
}

export function NeedChart({ label, cards }: { label: string; cards: JudgedCard[] }): View {
  const endBytes = MOST_OVERSHOOT * Math.max(...cards.map(({ usableBytes }) => usableBytes ?? 0)) || Infinity;
  return (
    <Chart label={label} spec={{ kind: 'bars', unit: 'bytes', rows: cards.map((card) => rowOf(card, endBytes)) }} />
  );
}
