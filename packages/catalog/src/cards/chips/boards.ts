import type { Card } from '../../card.ts';
import type { CardSpecs } from '../../specs.ts';

type Board = Pick<CardSpecs, 'ecc' | 'formFactor' | 'dies' | 'gpusPerBoard'>;
export type BoardModel = Pick<Card, 'vendor' | 'segment' | 'memoryType'> & { model: string };

const MODULES = /SXM|^(B[23]00|GB200|H200|H800|H20|MI250.*|MI3\d\dX|Data Center GPU Max 1550)$/;

const DIES: Record<string, number> = { 'Data Center GPU Max 1550': 2 };

const GPUS_PER_BOARD: Record<string, number> = {
  'A16, one GPU': 4,
  'Tesla M60, one GPU': 2,
  'Tesla K80, one GPU': 2,
  'MI250 or MI250X, one die': 2,
};

/** The models that differ from their segment. The first match counts, and null is unknown. */
const ECC_EXCEPTIONS: [RegExp, CardSpecs['ecc']][] = [
  [/^(RTX PRO|PRO WX 9100|MI300A)/, 'always'],
  [/^(RTX (3090 Ti|4090|4090 D))$/, 'off'],
  [/^(TITAN|T\d+|RTX A(400|1000)$|Quadro (RTX 4000|P[1-4]\d+)|PRO (W6600|WX 5100))/, 'none'],
  [/^(RTX (A\d+|\d+ Ada) Laptop|Tesla M60|RTX A5500|AI PRO|Pro B|8060S)/, null],
  [/^PRO [WV]/, 'on'],
];

function eccOf({ model, vendor, segment, memoryType }: BoardModel): CardSpecs['ecc'] {
  const exception = ECC_EXCEPTIONS.find(([models]) => models.test(model));
  if (exception) return exception[1];
  if (segment === 'datacenter') return memoryType?.startsWith('HBM') ? 'always' : 'on';
  return segment === 'workstation' && vendor === 'nvidia' ? 'off' : 'none';
}

function formFactorOf({ model, segment }: BoardModel): CardSpecs['formFactor'] {
  if (segment === 'laptop' || segment === 'system' || model.startsWith('GH200')) return 'built-in';
  return MODULES.test(model) ? 'module' : 'pcie';
}

/** These follow from a card's class. No table states them card by card. */
export function boardOf(card: BoardModel): Board {
  return {
    ecc: eccOf(card),
    formFactor: formFactorOf(card),
    dies: DIES[card.model] ?? 1,
    gpusPerBoard: GPUS_PER_BOARD[card.model] ?? 1,
  };
}
