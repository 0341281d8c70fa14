import { once } from 'node:events';
import { createReadStream, mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { MiB } from '@tare/schema';
import { afterAll, describe, expect, test } from 'vitest';
import { ENCODINGS } from '../../../test/support/encodings.ts';
import { runTare, scratchDir } from '../../../test/support/tare.ts';
import { writeGguf, writeSafetensors } from '../../../test/support/weights.ts';
import { isWeightsSource, readWeights } from './mod.ts';

const CONFIG = {
  model_type: 'llama',
  hidden_size: 1024,
  intermediate_size: 4096,
  num_hidden_layers: 2,
  num_attention_heads: 8,
  num_key_value_heads: 2,
  vocab_size: 32000,
  tie_word_embeddings: true,
};
const [TABLE, LAYER] = [32000 * 1024, 1024 * (2 * 1024 + 2 * 256 + 3 * 4096)];
const SHARDS = ['model-00001-of-00002.safetensors', 'model-00002-of-00002.safetensors'];
const [Q4_K, Q6_K] = [12, 14];

function shardedModel(folder = scratchDir(), config: object = CONFIG) {
  writeSafetensors(join(folder, SHARDS[0]), { table: ['BF16', 32000, 1024] });
  writeSafetensors(join(folder, SHARDS[1]), { layers: ['BF16', 2, LAYER] });
  writeFileSync(
    join(folder, 'model.safetensors.index.json'),
    JSON.stringify({ weight_map: { table: SHARDS[0], layers: SHARDS[1] } }),
  );
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  return folder;
}

function ggufModel(path: string, architecture = 'llama', layerValues = LAYER) {
  const sizes = {
    embedding_length: 1024,
    feed_forward_length: 4096,
    block_count: 2,
    'attention.head_count': 8,
    'attention.head_count_kv': 2,
  };
  const metadata = Object.fromEntries(Object.entries(sizes).map(([key, size]) => [`${architecture}.${key}`, size]));
  const tensors = {
    'token_embd.weight': [Q6_K, 1024, 32000],
    'blk.0.attn_k.weight': [Q4_K, layerValues],
    'blk.1.ssm_out.weight': [Q4_K, layerValues],
  };
  writeGguf(path, { 'general.architecture': architecture, 'general.file_type': 15, ...metadata }, tensors);
  return path;
}

const WHOLE = { parameters: TABLE + 2 * LAYER, precision: 'bfloat16', weights: { size: 2 * (TABLE + 2 * LAYER) } };

describe('safetensors', () => {
  test.each(['', 'model.safetensors.index.json', SHARDS[1]])(
    'give the whole model from %j in its folder',
    async (file) => {
      expect(await readWeights(join(shardedModel(), file))).toMatchObject({
        ...WHOLE,
        layers: 2,
        kvHeads: 2,
        architecture: { model_type: 'llama' },
      });
    },
  );

  test('of an unknown architecture are sized all the same', async () => {
    const model = await readWeights(shardedModel(undefined, { ...CONFIG, model_type: 'next_year' }));
    expect([model, model.architecture]).toMatchObject([{ ...WHOLE, layers: 2 }, undefined]);
  });

  test('with no config are sized too, past 4 GiB', async () => {
    const path = join(scratchDir(), 'weights.safetensors');
    const size = writeSafetensors(path, { table: ['F32', 50_000, 50_000] });
    expect(await readWeights(path)).toMatchObject({ parameters: 2.5e9, precision: 'float32', weights: { size } });
  });

  test('that are packed count their weights, and take their own bytes', async () => {
    const folder = scratchDir();
    writeFileSync(
      join(folder, 'config.json'),
      JSON.stringify({ ...CONFIG, quantization_config: { quant_method: 'awq', bits: 4 } }),
    );
    const size = writeSafetensors(join(folder, 'model.safetensors'), {
      table: ['F16', TABLE],
      'a.qweight': ['I32', LAYER / 4],
      'a.scales': ['F16', LAYER / 64],
    });
    const model = await readWeights(folder);
    expect(model).toMatchObject({ precision: 'int4', weights: { format: 'awq', size } });
    expect(model.parameters / WHOLE.parameters).toBeCloseTo(1, 3);
  });

  test.each([
    ['a shard is missing', (folder) => rmSync(join(folder, SHARDS[1])), SHARDS[1]],
    ['a download is cut short', (folder) => truncateSync(join(folder, SHARDS[0]), MiB), 'Is the download complete'],
    [
      'a shard is a pointer',
      (folder) => writeFileSync(join(folder, SHARDS[0]), 'version https://git-lfs'),
      'Git LFS pointer',
    ],
  ])('are refused where %s', async (_, spoil, message) => {
    const folder = shardedModel();
    spoil(folder);
    await expect(readWeights(folder)).rejects.toThrow(message);
  });
});

describe('a GGUF file', () => {
  test("takes each tensor's own type, and gives its architecture", async () => {
    expect(await readWeights(ggufModel(join(scratchDir(), 'a b#1.gguf')))).toMatchObject({
      parameters: WHOLE.parameters,
      weights: { format: 'GGUF Q4_K_M', precision: 'int4', size: (TABLE * 210 + 2 * LAYER * 144) / 256 },
      architecture: { model_type: 'llama', tie_word_embeddings: true },
    });
  });

  test('gives no architecture that its tensors do not bear out, and caches only in layers that attend', async () => {
    expect(
      (await readWeights(ggufModel(join(scratchDir(), 'a.gguf'), 'llama', 2 * LAYER))).architecture,
    ).toBeUndefined();
    expect(await readWeights(ggufModel(join(scratchDir(), 'a.gguf'), 'nextyear'))).toMatchObject({
      layers: 1,
      kvHeads: 2,
      headSize: 128,
    });
  });

  test('that is one of several parts is read with the others, or refused', async () => {
    const first = ggufModel(join(scratchDir(), 'a-00001-of-00002.gguf'));
    await expect(readWeights(first)).rejects.toThrow('a-00002-of-00002.gguf is missing');
    writeGguf(first.replace('00001', '00002'), {}, { more: [Q4_K, 256] });
    expect((await readWeights(first)).parameters).toBe(WHOLE.parameters + 256);
  });
});

describe('a Hub id', async () => {
  const root = scratchDir();
  for (const repo of ['gated', 'quants']) mkdirSync(join(root, repo));
  shardedModel(join(root, 'gated'));
  for (const file of ['m-Q4_K_M.gguf', 'm-Q8_0.gguf']) ggufModel(join(root, 'quants', file));
  let sentBytes = 0;
  const hub = createServer(({ url, headers }, response) => {
    if (url.includes('/gated/') && headers.authorization !== 'Bearer secret') return response.writeHead(401).end();
    const listed = /^\/api\/models\/lab\/(\w+)\/tree/.exec(url)?.[1];
    if (listed) return response.end(JSON.stringify(readdirSync(join(root, listed)).map((path) => ({ path }))));
    const path = join(root, url.replace(/^\/lab\/(\w+)\/resolve\/main/, '$1'));
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (!size) return response.writeHead(404, { 'X-Error-Code': 'EntryNotFound' }).end();
    const [start = 0, last = size] = headers.range?.match(/\d+/g).map(Number) ?? [];
    const end = Math.min(last, size - 1);
    sentBytes += end - start + 1;
    response.writeHead(206, { 'Content-Range': `bytes ${start}-${end}/${size}`, ETag: '"1"' });
    return createReadStream(path, { start, end }).pipe(response);
  }).listen(0, '127.0.0.1');
  await once(hub, 'listening');
  afterAll(() => void hub.close());
  const env = { HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}/`, HF_HUB_OFFLINE: '', HF_TOKEN: '' };

  test('is read by its headers alone, from HF_ENDPOINT with HF_TOKEN, and amended by flags', async () => {
    const { stdout, stderr } = await runTare(
      ['fit', 'lab/gated', '--context-length', '8k', '--card', 'H100', '--json'],
      { ...env, HF_TOKEN: 'secret' },
    );
    const { workload, cards } = JSON.parse(stdout || stderr);
    expect(workload.model).toMatchObject({ ...WHOLE, name: 'lab/gated', contextLength: 8192 });
    expect(cards[0].terms[0]).toMatchObject({ name: 'model-weights', highBytes: WHOLE.weights.size });
    expect(sentBytes).toBeLessThan(MiB);
    await expect(readWeights('lab/gated', { env })).rejects.toThrow('needs HF_TOKEN');
  });

  test('of several GGUF files asks which', async () => {
    await expect(readWeights('lab/quants', { env })).rejects.toThrow('m-Q4_K_M.gguf, m-Q8_0.gguf');
    for (const id of ['lab/quants:q4_k_m', 'lab/quants/m-Q8_0.gguf']) {
      expect((await readWeights(id, { env })).parameters).toBe(WHOLE.parameters);
    }
  });

  test('is not made of a mistyped path, nor asked for offline', async () => {
    expect(['docs/absent', 'absent/job.yaml', './a/b', 'lab/model'].map(isWeightsSource)).toEqual([
      false,
      false,
      false,
      true,
    ]);
    await expect(readWeights('lab/gated', { env: { ...env, HF_HUB_OFFLINE: '1' } })).rejects.toThrow('HF_HUB_OFFLINE');
  });
});

test.each(ENCODINGS)('the config.json beside the weights is read in %s', async (_name, encode) => {
  const folder = shardedModel();
  writeFileSync(join(folder, 'config.json'), encode(JSON.stringify(CONFIG)));
  expect(await readWeights(folder)).toMatchObject({ layers: 2, kvHeads: 2 });
});
