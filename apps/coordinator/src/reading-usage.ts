import { type Delivery, formatVersionOf, isUsageMessage, parseUsageRecord, USAGE_SCHEMA_VERSION } from '@tare/schema';
import type { UsageArrival } from '@tare/store';
import { type Dated, dateByOrder, trueTimeMs } from './dating.ts';
import { readJson, TooNewError } from './reading.ts';

/** Usage comes on the reports' subject. Looking for the word first spares nearly every report a second parse. */
export function isUsage({ body }: Delivery): boolean {
  if (!Buffer.from(body.buffer, body.byteOffset, body.length).includes('"usage"')) return false;
  try {
    return isUsageMessage(readJson(body));
  } catch {
    return false;
  }
}

function readRecord({ body }: Delivery): UsageArrival['record'] {
  const value = readJson(body);
  const version = formatVersionOf(value) ?? 0;
  if (version > USAGE_SCHEMA_VERSION) {
    throw new TooNewError(
      `usage records of version ${version} need a newer Tare on the hub, which reads version ${USAGE_SCHEMA_VERSION}. ` +
        "They wait in the agent's spool until the hub is upgraded",
    );
  }
  return parseUsageRecord(value);
}

function arrivalOf({ agent }: Delivery, record: UsageArrival['record'], measuredMs: number): UsageArrival {
  return { agent, record: { ...record, measuredAt: new Date(measuredMs).toISOString() } };
}

/** The sound records of a batch, dated as reports are. The others go to `refusals`. */
export function* usageArrivals(deliveries: Delivery[], refusals: Map<Delivery, unknown>): Generator<UsageArrival> {
  const dated: Dated[] = [];
  const undated: Delivery[] = [];
  for (const delivery of deliveries) {
    let record: UsageArrival['record'];
    try {
      record = readRecord(delivery);
    } catch (error) {
      refusals.set(delivery, error);
      continue;
    }
    const measuredMs = trueTimeMs(Date.parse(record.measuredAt), delivery);
    if (measuredMs === null) {
      undated.push(delivery);
      continue;
    }
    dated.push({ delivery, measuredMs });
    yield arrivalOf(delivery, record, measuredMs);
  }
  for (const [delivery, measuredMs] of dateByOrder(undated, dated)) {
    yield arrivalOf(delivery, readRecord(delivery), measuredMs);
  }
}
