import type { HealthCounters } from '@tare/schema';
import { at, knownText, parseCount, parseFlag } from '../values.ts';

/** nvidia-smi's name of each reason, and Tare's. */
const THROTTLES = {
  hw_slowdown: 'hardware slowdown',
  hw_thermal_slowdown: 'thermal',
  sw_thermal_slowdown: 'thermal',
  hw_power_brake_slowdown: 'power brake',
};

/** A spreadsheet may have grouped the thousands. */
const errorCountOf = (value: unknown): number | null =>
  parseCount(knownText(value)?.replace(/[.,'’\s](?=\d{3}(\D|$))/g, ''));

function sumOf(...values: unknown[]): number | null {
  const counts = values.flatMap((value) => errorCountOf(value) ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : null;
}

/** Drivers call them throttle reasons up to R530, and event reasons since. */
function throttleReasonsOf(stateOf: (word: string, reason: string) => unknown): string[] {
  const isActive = (reason: string): boolean =>
    ['event', 'throttle'].some((word) => /^active$/i.test(knownText(stateOf(word, reason)) ?? ''));
  return [...new Set(Object.entries(THROTTLES).flatMap(([reason, name]) => (isActive(reason) ? [name] : [])))];
}

/** Of one <gpu> of `nvidia-smi -q -x`. */
export function xmlHealth(gpu: unknown): HealthCounters {
  // Before Turing the errors are single-bit or double-bit, each with a total.
  const errors = (span: string, kind: string, bits: string): number | null => {
    const counts = at(gpu, 'ecc_errors', span);
    const tags = [`dram_${kind}`, `sram_${kind}`, `sram_${kind}_parity`, `sram_${kind}_secded`];
    return sumOf(at(counts, bits, 'total'), ...tags.map((tag) => at(counts, tag)));
  };
  const rows = at(gpu, 'remapped_rows');
  const pages = at(gpu, 'retired_pages');
  const doubleBitPages = at(pages, 'double_bit_retirement', 'retired_count');
  return {
    uncorrectableErrors: errors('volatile', 'uncorrectable', 'double_bit'),
    correctedErrors: errors('volatile', 'correctable', 'single_bit'),
    lifetimeUncorrectableErrors: errors('aggregate', 'uncorrectable', 'double_bit'),
    repairs: sumOf(at(rows, 'remapped_row_unc'), doubleBitPages),
    rowRemapPending: parseFlag(at(rows, 'remapped_row_pending')),
    rowRemapFailed: parseFlag(at(rows, 'remapped_row_failure')),
    retiredPages: sumOf(at(pages, 'multiple_single_bit_retirement', 'retired_count'), doubleBitPages),
    pageRetirementPending: parseFlag(at(pages, 'pending_retirement')) || parseFlag(at(pages, 'pending_blacklist')),
    throttleReasons: throttleReasonsOf((word, reason) =>
      at(gpu, `clocks_${word}_reasons`, `clocks_${word}_reason_${reason}`),
    ),
  };
}

/** Of one card of `nvidia-smi -q`. `get` takes a heading and a label under it, with a slash between them. */
export function queryHealth(get: (key: string) => string | null): HealthCounters {
  const errors = (span: string, kind: string, bits: string): number | null => {
    const labels = [`dram ${kind}`, `sram ${kind}`, `sram ${kind} parity`, `sram ${kind} sec-ded`];
    return sumOf(get(`${span} ${bits} bit/total`), ...labels.map((label) => get(`${span}/${label}`)));
  };
  const doubleBitPages = get('retired pages/double bit ecc');
  return {
    uncorrectableErrors: errors('volatile', 'uncorrectable', 'double'),
    correctedErrors: errors('volatile', 'correctable', 'single'),
    lifetimeUncorrectableErrors: errors('aggregate', 'uncorrectable', 'double'),
    repairs: sumOf(get('remapped rows/uncorrectable error'), doubleBitPages),
    rowRemapPending: parseFlag(get('remapped rows/pending')),
    rowRemapFailed: parseFlag(get('remapped rows/remapping failure occurred')),
    retiredPages: sumOf(get('retired pages/single bit ecc'), doubleBitPages),
    pageRetirementPending: parseFlag(get('retired pages/pending page blacklist') ?? get('retired pages/pending')),
    throttleReasons: throttleReasonsOf((word, reason) => get(`clocks ${word} reasons/${reason.replaceAll('_', ' ')}`)),
  };
}

/** Of one row of `nvidia-smi --query-gpu`. `cell` takes a field's name with dots for its underscores. */
export function csvHealth(cell: (field: string) => string | null): HealthCounters {
  const errors = (kind: string): number | null => {
    const part = (name: string): string | null => cell(`ecc.errors.${kind}.${name}`);
    return sumOf(part('total')) ?? sumOf(part('dram') ?? part('device.memory'), part('sram'));
  };
  const doubleBitPages = cell('retired.pages.double.bit.count') ?? cell('retired.pages.dbe');
  return {
    uncorrectableErrors: errors('uncorrected.volatile'),
    correctedErrors: errors('corrected.volatile'),
    lifetimeUncorrectableErrors: errors('uncorrected.aggregate'),
    repairs: sumOf(cell('remapped.rows.uncorrectable'), doubleBitPages),
    rowRemapPending: parseFlag(cell('remapped.rows.pending')),
    rowRemapFailed: parseFlag(cell('remapped.rows.failure')),
    retiredPages: sumOf(cell('retired.pages.single.bit.ecc.count') ?? cell('retired.pages.sbe'), doubleBitPages),
    pageRetirementPending: parseFlag(cell('retired.pages.pending')),
    throttleReasons: throttleReasonsOf((word, reason) => cell(`clocks.${word}.reasons.${reason.replaceAll('_', '.')}`)),
  };
}
