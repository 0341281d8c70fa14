import {
  checkStorable,
  type Delivery,
  fileUnder,
  formatBytes,
  formatVersionOf,
  type Heartbeat,
  heartbeatSchema,
  InputError,
  MAX_MESSAGE_BYTES,
  messageOf,
  parseReport,
  REPORT_SCHEMA_VERSION,
  reportSchema,
} from '@tare/schema';
import type { Arrival } from '@tare/store';
import * as z from 'zod';
import { type Dated, dateByOrder, trueTimeMs } from './dating.ts';

const OPENING_BRACE = 0x7b;

/** Four times as fast as `parseReport`, which is left to word the refusals. */
const compiledReportSchema = z.compile(reportSchema);
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A message that is not bad, and waits in its agent's spool for a newer coordinator. */
export class TooNewError extends InputError {}

export function readJson(body: Uint8Array): unknown {
  if (body.length > MAX_MESSAGE_BYTES) {
    throw new InputError(`${body.length} bytes is over the limit of ${formatBytes(MAX_MESSAGE_BYTES)}`);
  }
  try {
    return JSON.parse(utf8.decode(body));
  } catch (error) {
    throw new InputError(`not JSON (${messageOf(error)})`);
  }
}

/** Checks a report and files it under its sender. The name that it claimed stays in `host.hostname`. */
function readReport({ agent, body }: Delivery): Arrival {
  const value = readJson(body);
  const version = formatVersionOf(value) ?? 0;
  if (version > REPORT_SCHEMA_VERSION) {
    throw new TooNewError(
      `reports of version ${version} need a newer Tare on the hub, which reads version ${REPORT_SCHEMA_VERSION}. ` +
        "They wait in the agent's spool until the hub is upgraded",
    );
  }
  const sent = checkStorable(compiledReportSchema.safeParse(value).data ?? parseReport(value));
  const report = fileUnder(agent, sent);
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const isOneLine = bytes[0] === OPENING_BRACE && !bytes.includes('\n') && !bytes.includes('\r');
  // A message that needs no correction is stored as it came, if it can stand as a line of an export.
  return { sender: { origin: 'agent', agent }, report, json: report === sent && isOneLine ? body : null };
}

function redated({ sender, report }: Arrival, measuredMs: number): Arrival {
  const dates = { measuredAt: new Date(measuredMs).toISOString(), claimedMeasuredAt: report.measuredAt };
  return { sender, report: { ...report, ...dates } };
}

/**
 * The sound reports of a batch under their true dates. The others go to `refusals`.
 * One at a time, so that each report is garbage before the next is parsed.
 */
export function* reportArrivals(deliveries: Delivery[], refusals: Map<Delivery, unknown>): Generator<Arrival> {
  const dated: Dated[] = [];
  const undated: Delivery[] = [];
  for (const delivery of deliveries) {
    let arrival: Arrival;
    try {
      arrival = readReport(delivery);
    } catch (error) {
      refusals.set(delivery, error);
      continue;
    }
    const claimedMs = Date.parse(arrival.report.measuredAt);
    const measuredMs = trueTimeMs(claimedMs, delivery);
    if (measuredMs === null) {
      undated.push(delivery);
      continue;
    }
    dated.push({ delivery, measuredMs });
    yield measuredMs === claimedMs ? arrival : redated(arrival, measuredMs);
  }
  for (const [delivery, measuredMs] of dateByOrder(undated, dated)) yield redated(readReport(delivery), measuredMs);
}

export function readHeartbeat({ body }: Delivery): Heartbeat {
  const { data, error } = heartbeatSchema.safeParse(readJson(body));
  if (data) return data;
  const causes = error.issues.slice(0, 3).map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  throw new InputError(`not a valid heartbeat (${causes.join('; ')})`);
}
