import { describeUse } from '@tare/analysis';
import { answerFit, cardToImitate, type FitAnswer, type ImitatedCard } from '@tare/answers';
import { type CardState, surveyHost } from '@tare/probes';
import { InputError, OperationError, workloadFromFields } from '@tare/schema';
import { askServer } from '../../server.ts';
import { withStore } from '../../with-store.ts';

/** The card that a trial stands for, at the cautious end of what is known of it. */
export async function cardToStandFor(
  text: string,
  { server, dataDir }: { server?: string; dataDir: string },
): Promise<ImitatedCard> {
  const workload = workloadFromFields({ array: ['1MiB'] });
  const { cards } = server
    ? await askServer<FitAnswer>(server, '/api/v1/fit', { query: { card: text }, body: workload })
    : withStore(dataDir, (store) => answerFit(store, workload, { card: text }));
  return cardToImitate(cards, text);
}

/** The largest idle card of this machine that can hold ballast. */
export async function cardToShrink({
  device: wantedId,
  force,
}: {
  device?: string;
  force?: boolean;
}): Promise<CardState> {
  const { cards } = await surveyHost({});
  const able = cards
    .filter(
      ({ device }) =>
        device.vendor === 'nvidia' && device.kind !== 'integrated' && !(device.migEnabled && !device.partition),
    )
    .sort((a, b) => (b.totalBytes ?? 0) - (a.totalBytes ?? 0));
  if (able.length === 0) {
    throw new OperationError(
      'a trial needs an NVIDIA card with memory of its own, and none is here. `tare doctor` says more',
    );
  }
  const wanted = able.filter(({ device }) => wantedId === undefined || device.id === wantedId);
  if (wanted.length === 0) {
    throw new InputError(
      `--device: this machine has ${able.map(({ device }) => `${device.id} (${device.name})`).join(', ')}`,
    );
  }
  const chosen = wanted.find(({ occupancy }) => occupancy === 'idle') ?? (force ? wanted[0] : undefined);
  if (chosen) return chosen;
  const states = wanted.map(({ device, occupancy, usedBytes, holders }) =>
    occupancy === 'busy'
      ? `${device.name} is busy: ${describeUse(usedBytes, holders)}`
      : `${device.name} is not known to be idle`,
  );
  throw new OperationError(`${states.join('; ')}. Nothing was allocated: try again when a card is idle`);
}
