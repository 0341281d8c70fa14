import { snakeCase } from '@tare/analysis';
import { SPEED_METRIC_NAMES } from '@tare/schema';
import { stringify } from 'csv-stringify/sync';
import type { Offer } from './offer.ts';
import type { Purchase } from './purchase.ts';
import { offersInView } from './view.ts';

const COLUMNS = [
  'rank',
  'card',
  'price_usd',
  'price_basis',
  'usd_per_usable_gib',
  'usable_bytes',
  'usable_high_bytes',
  'usable_basis',
  'advertised_bandwidth_bytes_per_second',
  'triad_bytes_per_second',
  'power_watts',
  'workload',
  'verdict',
  'api',
  'need_bytes',
  'need_estimated',
  'headroom_bytes',
  'driver',
  'report_id',
  'measured_at',
  'reasoning',
  'card_count',
  'total_price',
  'currency',
  'recommended',
  'obstacles',
  'cautions',
  'job_card_count',
  'spread',
  'max_sequences',
  'total_bandwidth_bytes_per_second',
  'total_fp64_flops_per_second',
  'total_matrix16_flops_per_second',
  'total_matrix_fp8_flops_per_second',
  'total_power_watts',
  'link',
  'link_bytes_per_second',
  'usage_basis',
  'past_job_share',
  'past_card_hour_share',
  'past_jobs_held_back_by_memory',
  'past_jobs_held_back_by_card_count',
  'past_jobs_held_back_by_both',
  'past_jobs_undecided',
  'past_jobs',
  'past_card_hours',
  'past_fixed_share_jobs',
  'own_cards_all_taken_hours',
  'own_cards_all_taken_share',
  'one_card_speed_basis',
  'one_card_speed_lower_bounds',
] as const;

const speedColumnOf = (metric: string): string => `one_card_${snakeCase(metric)}`;

type Row = Record<(typeof COLUMNS)[number], string | number | null | undefined>;

function speedCellsOf({ speeds }: Offer): Pick<Row, 'one_card_speed_basis' | 'one_card_speed_lower_bounds'> {
  const figures = Object.entries(speeds?.figures ?? {});
  const lowerBounds = figures.filter(([, figure]) => figure.isLowerBound).map(([metric]) => speedColumnOf(metric));
  return {
    one_card_speed_basis: speeds?.basis,
    one_card_speed_lower_bounds: lowerBounds.join(' '),
    ...Object.fromEntries(figures.map(([metric, { median }]) => [speedColumnOf(metric), median])),
  };
}

function rowsOf(offer: Offer, { recommendation, currency, usage }: Purchase): Row[] {
  const { totals, coverage } = offer;
  const sentences = (objections: { message: string }[]): string => objections.map(({ message }) => message).join(' ');
  return (offer.jobs.length > 0 ? offer.jobs : [null]).map((job) => ({
    rank: offer.rank,
    card: offer.option,
    price_usd: offer.price?.usd ?? null,
    price_basis: offer.price?.basis ?? null,
    usd_per_usable_gib: offer.usdPerUsableGiB && Number(offer.usdPerUsableGiB.toFixed(2)),
    usable_bytes: offer.usableBytes,
    usable_high_bytes: offer.usableHighBytes,
    usable_basis: offer.basis,
    advertised_bandwidth_bytes_per_second: offer.bandwidthBytesPerSecond,
    triad_bytes_per_second: offer.triadBytesPerSecond,
    power_watts: offer.powerWatts,
    workload: job?.workload,
    verdict: job?.verdict,
    api: job?.api,
    need_bytes: job?.needBytes,
    need_estimated: job && String(job.needEstimated),
    headroom_bytes: job?.headroomBytes,
    driver: offer.driver,
    report_id: offer.reportId,
    measured_at: offer.measuredAt,
    reasoning: offer.reasons.join(' '),
    card_count: offer.cardCount,
    total_price: totals.price?.amount,
    currency,
    recommended: String(offer.option === recommendation.option),
    obstacles: sentences(offer.obstacles),
    cautions: sentences(offer.cautions),
    job_card_count: job?.cardCount,
    spread: job?.spread,
    max_sequences: job?.maxSequences,
    total_bandwidth_bytes_per_second: totals.bandwidthBytesPerSecond,
    total_fp64_flops_per_second: totals.fp64FlopsPerSecond,
    total_matrix16_flops_per_second: totals.matrix16FlopsPerSecond,
    total_matrix_fp8_flops_per_second: totals.matrixFp8FlopsPerSecond,
    total_power_watts: totals.powerWatts,
    link: offer.link?.name,
    link_bytes_per_second: offer.link?.bytesPerSecond,
    usage_basis: usage?.basis,
    past_job_share: coverage?.jobShare,
    past_card_hour_share: coverage?.cardHourShare,
    past_jobs_held_back_by_memory: coverage?.byMemory.jobs,
    past_jobs_held_back_by_card_count: coverage?.byCardCount.jobs,
    past_jobs_held_back_by_both: coverage?.byBoth.jobs,
    past_jobs_undecided: coverage?.undecided.jobs,
    past_jobs: usage?.judged.jobs,
    past_card_hours: usage?.judged.cardHours,
    past_fixed_share_jobs: usage?.fixedShare.jobs,
    own_cards_all_taken_hours: usage?.allOwned.allTakenHours,
    own_cards_all_taken_share: usage?.allOwned.allTakenShare,
    ...speedCellsOf(offer),
  }));
}

/** A row for each option and workload. Undecided, failing and other quoted options follow the ranked ones, with no rank. */
export function purchaseCsv(purchase: Purchase): string {
  const rows = offersInView(purchase, true).flatMap(({ offers }) => offers.flatMap((offer) => rowsOf(offer, purchase)));
  return stringify(rows, {
    header: true,
    columns: [...COLUMNS, ...SPEED_METRIC_NAMES.map(speedColumnOf)],
    escape_formulas: true,
  });
}
