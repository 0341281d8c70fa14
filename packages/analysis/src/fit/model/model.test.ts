import { GiB, MiB, parseWorkload, workloadFromFields } from '@tare/schema';
import { describe, expect, test } from 'vitest';
import { judgeLogs, judgeRuns, medianOf } from '../../../../../test/support/model-runs.ts';
import { cardReport } from '../../../../../test/support/workloads.ts';
import { cardMemoryFromReport, fitCard, workloadWarnings } from '../mod.ts';

const fit = (fields, usableBytes = 79 * GiB) =>
  fitCard(workloadFromFields(fields), cardMemoryFromReport(cardReport(usableBytes)));
const term = (card, name) => card.terms.find((one) => one.name === name);

describe('against real runs on an H100', () => {
  const runs = judgeRuns();

  test('every range holds the live and the process peak', () => {
    expect(runs.length).toBeGreaterThan(250);
    expect(runs.filter(({ holds }) => !holds)).toEqual([]);
  });

  test('the low end is the live peak, and the ranges of the runs drawn last are narrow', () => {
    expect(medianOf(runs.map(({ liveBytes, needLowBytes }) => needLowBytes / liveBytes))).toBeGreaterThan(0.98);
    expect(medianOf(runs.filter(({ round }) => round >= 4).map(({ width }) => width))).toBeLessThan(0.2);
  });
});

test("a server's cache is within 10% of most of vLLM's logs, on one card and on several", () => {
  const near = judgeLogs().filter(({ error }) => Math.abs(error) <= 0.1);
  expect(near.length).toBeGreaterThanOrEqual(37);
  expect(near.filter(({ cards }) => cards > 1).length).toBeGreaterThanOrEqual(14);
  for (const { maxSequences, sequences } of near.filter((log) => log.sequences > 20)) {
    expect(Math.abs(maxSequences / sequences - 1)).toBeLessThan(0.1);
  }
});

test('a server holds as many sequences as it says, and not one more', () => {
  const serve = (batch, more = {}) =>
    fit({ model: 'Qwen3 8B', task: 'serve', contextLength: '8k', batch: String(batch), ...more });
  const { maxSequences } = serve(1);
  expect([serve(maxSequences).headroomBytes >= 0, serve(maxSequences + 1).headroomBytes >= 0]).toEqual([true, false]);
  expect(serve(1, { cachePrecision: 'fp8' }).maxSequences).toBeGreaterThanOrEqual(2 * maxSequences);
  expect(serve(1, { memoryFraction: '50%' }).maxSequences).toBeLessThan(maxSequences / 2);
});

test("only a hybrid's attention layers keep a cache: 4,146 MiB, as llama.cpp logged for this shape", () => {
  const card = fit({ config: '{"model_type": "qwen3_5_text"}', precision: 'int4', contextLength: '128k' });
  expect(Math.round(term(card, 'model-cache').highBytes / MiB)).toBe(4146);
});

test("a cache's shape that a workload states comes before its config's", () => {
  const workload = parseWorkload('model: { name: Llama 3.1 8B, layers: 16, contextLength: 8192 }');
  expect(term(fitCard(workload, cardMemoryFromReport(cardReport(79 * GiB))), 'model-cache').highBytes).toBe(GiB / 2);
});

test('a job that does not fit is told what would, and of the allocator only where that decides', () => {
  const lora = { model: 'Llama 3.1 8B', task: 'lora' };
  expect(fit(lora, 31 * GiB).advice.join()).toMatch(/checkpointing/);
  expect(fit(lora, 31 * GiB).advice.join()).not.toContain('expandable_segments');
  const near = fit({ ...lora, checkpointing: true }, 23.5 * GiB);
  expect([near.verdict, near.advice.join()]).toEqual([
    'unknown',
    expect.stringMatching(/QLoRA.*expandable_segments.*tare try/),
  ]);
});

test.each([
  [{ task: 'lora' }, 'checked by real runs'],
  [{ task: 'serve' }, "only against others' vLLM logs"],
  [{ model: 'GLM-4.5 Air' }, 'No glm4_moe model was among those runs'],
])('%j says how far it was checked', (fields, words) => {
  expect(workloadWarnings(workloadFromFields({ model: 'Qwen3 8B', ...fields }))[0].message).toContain(words);
});

describe('a model over several cards', () => {
  test('is served only on counts that divide its heads, and repeats cached heads that are fewer', () => {
    const serve = (cards, more = {}) => fit({ model: 'Qwen3 30B-A3B', task: 'serve', cards, ...more });
    const cacheOver = (cards) => term(serve(cards), 'model-cache').highBytes;
    expect([cacheOver('1') / cacheOver('4'), cacheOver('4') / cacheOver('8')]).toEqual([4, 1]);
    expect(() => serve('3')).toThrow('do not divide between 3 cards. Use 1, 2, 4');
    expect(serve('3', { split: 'layers' }).cardCount).toBe(3);
    expect(fit({ model: 'Llama 3.3 70B', task: 'serve', cards: 'auto' }, 58 * GiB).cardCount).toBe(4);
  });

  test('that is split by layers repeats its activations', () => {
    const [one, three] = ['1', '3'].map((cards) => fit({ model: 'Llama 3.3 70B', cards }));
    expect(term(three, 'model-activations')).toEqual(term(one, 'model-activations'));
    expect(term(three, 'model-cache').highBytes / term(one, 'model-cache').highBytes).toBeCloseTo(27 / 80);
    expect([one.verdict, one.cardsNeeded, three.verdict]).toEqual(['no', 2, 'fits']);
  });

  test('that is sharded divides its state and its batch, and pays for gathering', () => {
    const [one, eight] = ['1', '8'].map((cards) => fit({ model: 'Llama 3.1 8B', task: 'train', batch: '8', cards }));
    for (const name of ['model-weights', 'model-optimizer', 'model-logits']) {
      expect(term(one, name).highBytes / term(eight, name).highBytes).toBeCloseTo(8);
    }
    expect(['model-gathered', 'collectives'].map((name) => [term(one, name), term(eight, name).lowBytes > 0])).toEqual([
      [undefined, true],
      [undefined, true],
    ]);
  });

  test('is told when a split by layers takes fewer', () => {
    const card = fit({ model: 'Llama 3.3 70B', task: 'qlora', checkpointing: true, contextLength: '2k' }, 23 * GiB);
    expect([card.cardsNeeded > 3, card.advice]).toEqual([true, ['Split by layers, it takes 3 such cards.']]);
  });

  test('has no count where what each card repeats is too much', () => {
    expect(fit({ model: 'Llama 3.1 8B', task: 'train', contextLength: '128k' }, 24 * GiB).cardsNeeded).toBeNull();
  });
});
