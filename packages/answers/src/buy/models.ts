// The models that can be bought, each with the best evidence of what it gives.
import type { Api } from '@tare/schema';
import type { Store } from '@tare/store';
import { type Candidate, supportsApi } from '../fit/candidates.ts';
import { type CandidateScope, showsItsModel, storedCandidates } from '../fit/stored-candidates.ts';

export const modelKeyOf = ({ card, name }: Candidate): string => card?.id ?? name;
export const modelNameOf = ({ card, name }: Candidate): string => card?.name ?? name;

/** A model is represented by its commonest measured figures, else by the catalogue's estimate, else by a dump's. */
function bestByModel(store: Store, scope: CandidateScope): Map<string, Candidate> {
  const strength = (candidate: Candidate): number =>
    showsItsModel(candidate) ? 1 + candidate.devices.length : Number(candidate.origin === 'catalog');
  const forSale = storedCandidates(store, scope)
    .filter((candidate) => supportsApi(candidate, scope.api) && !candidate.report?.device.partition)
    .sort((a, b) => strength(a) - strength(b) || b.cardMemory.usable.lowBytes - a.cardMemory.usable.lowBytes);
  return new Map(forSale.map((candidate) => [modelKeyOf(candidate), candidate]));
}

export interface ModelForSale {
  key: string;
  /** Through the API that suits it best. */
  usual: Candidate;
  /** Undefined where the card does not have that API. */
  through(api: Api | undefined): Candidate | undefined;
}

export function modelsForSale(store: Store, apis: (Api | undefined)[], scope: CandidateScope): ModelForSale[] {
  const byApi = new Map([...new Set([undefined, ...apis])].map((api) => [api, bestByModel(store, { ...scope, api })]));
  return [...(byApi.get(undefined) ?? [])].map(([key, usual]) => ({
    key,
    usual,
    through: (api) => byApi.get(api)?.get(key),
  }));
}
