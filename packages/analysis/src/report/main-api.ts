import { APIS, type Api } from '@tare/schema';

export interface ApiResult {
  api: Api | null;
  usableBytes: number | null;
  /** Taken as true where it is left out. */
  clean?: boolean;
}

/** A lighter context is no reason to leave the vendor's own API, but a cap on the memory that it shows is. */
const COMPARABLE_SHARE = 0.9;

/** A usable figure counts for more than a clean run. */
const worthOf = ({ usableBytes, clean = true }: ApiResult): number => 2 * Number(usableBytes !== null) + Number(clean);
const rankOf = ({ api }: ApiResult): number => (api !== null && APIS.includes(api) ? APIS.indexOf(api) : APIS.length);

/**
 * Of one card's results, that of its main API: the first of CUDA, OpenCL and WebGPU that gives about as much as any.
 * Results with a usable figure come before all others, and then clean ones.
 */
export function mainResult<Result>(results: Result[], read: (result: Result) => ApiResult): Result | undefined {
  if (results.length < 2) return results[0];
  const all = results.map((result) => ({ result, ...read(result) }));
  const bestWorth = Math.max(...all.map(worthOf));
  const best = all.filter((one) => worthOf(one) === bestWorth);
  const mostBytes = Math.max(...best.map(({ usableBytes }) => usableBytes ?? 0));
  const comparable = best.filter(({ usableBytes }) => (usableBytes ?? 0) >= COMPARABLE_SHARE * mostBytes);
  return comparable.sort((a, b) => rankOf(a) - rankOf(b))[0]?.result;
}
