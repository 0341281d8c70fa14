import * as z from 'zod';
import {
  amountField,
  bytesField,
  countField,
  labelField,
  openEnum,
  openObject,
  orUnknown,
  sentenceField,
} from '../fields.ts';
import { HEALTH_CODES } from '../names.ts';
import { deviceSchema, holderSchema, hostSchema } from '../report-device.ts';
import { KiB } from '../units.ts';

/** The most that one report or heartbeat may weigh. */
export const MAX_MESSAGE_BYTES = 256 * KiB;
export const MAX_HEARTBEAT_SECONDS = 3600;

/** What is wrong with a driver or a card, as the monitor found it. */
const driverFaultSchema = openObject({
  /** `card-lost` and `card-forbidden` are of one card. The others mean that none of the vendor's cards can be listed. */
  code: openEnum(['card-lost', 'card-forbidden', 'driver-mismatch', 'driver-forbidden', 'driver-broken']),
  message: sentenceField,
  advice: sentenceField,
  /** Null where the monitor as a whole gave no answer. */
  vendor: orUnknown(labelField),
  /** A driver may no longer know the id or the address of a card that it has lost. */
  deviceId: orUnknown(labelField),
  pciAddress: orUnknown(labelField),
});
export type DriverFault = z.output<typeof driverFaultSchema>;

/** What is wrong with a card now, by its counters and events. It leaves the heartbeat when it is cleared. */
const healthFindingSchema = openObject({
  code: openEnum(HEALTH_CODES),
  message: sentenceField,
  advice: sentenceField,
  /** Rises when the finding gets worse, and at no other time. */
  level: amountField,
});
export type HealthFinding = z.output<typeof healthFindingSchema>;

/** An agent's sign of life, with what it sees without opening a GPU API. */
export const heartbeatSchema = openObject({
  version: labelField,
  /** By the agent's clock. */
  sentAt: z.iso.datetime(),
  intervalSeconds: z.number().positive().max(MAX_HEARTBEAT_SECONDS),
  /** Set by `agent --once`, which is silent until its scheduler starts it again. */
  once: z.boolean().optional(),
  /** New at each start of an agent, so that two of them on one join file can be told apart. */
  processId: labelField.optional(),
  host: hostSchema,
  cards: z
    .array(
      openObject({
        device: deviceSchema,
        totalBytes: orUnknown(bytesField),
        reservedBytes: orUnknown(bytesField),
        usedBytes: orUnknown(bytesField),
        holders: z.array(holderSchema),
        occupancy: openEnum(['idle', 'busy', 'unknown']),
        /** At most one of each code. Left out where the card's health is not known, as by a 0.1.0 agent. */
        findings: z.array(healthFindingSchema).max(64).optional(),
      }),
    )
    .max(256),
  /** While there are any, a card that `cards` lacks may still be in the host. A 0.1.0 agent leaves this out. */
  faults: z.array(driverFaultSchema).max(256).optional(),
  /** The variables that keep the agent to some cards. A scheduler or container may hide the others from the monitor too. */
  restrictedBy: z.array(labelField).max(16).optional(),
  /** Cards that the monitor sees, and that `cards` lacks because of `restrictedBy`. */
  hiddenDeviceIds: z.array(labelField).max(256).optional(),
  /** What the agent is doing or waiting for, in words. */
  activity: sentenceField,
  problem: orUnknown(sentenceField),
  spooledReports: countField,
  finishedRequestId: orUnknown(labelField),
  /** What the finished request measured, or why it measured nothing. */
  requestOutcome: sentenceField.optional(),
});
export type Heartbeat = z.output<typeof heartbeatSchema>;

/** All that a request can say: which of the standard probes to run, or null for all. */
const probeRequestSchema = z.object({ id: labelField, probes: z.array(labelField).max(64).nullable() });
export type ProbeRequest = z.output<typeof probeRequestSchema>;

/** The coordinator has committed the report, or its rejection, and needs it no more. */
const receiptSchema = z.object({ key: labelField, rejection: sentenceField.nullable() });
export type Receipt = z.output<typeof receiptSchema>;

/** What the coordinator tells one agent. */
export const noticeSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('receipts'), receipts: z.array(receiptSchema) }),
  /** Reports arrived and were not stored. The agent keeps them and tries again. */
  z.object({
    type: z.literal('deferred'),
    reason: sentenceField,
    /** These are of a newer format, and not worth sending again until the next `ready`. A 0.1.0 agent ignores this. */
    tooNewKeys: z.array(labelField).optional(),
    /** Only usage records wait, and reports are stored as ever. */
    usageOnly: z.boolean().optional(),
  }),
  z.object({ type: z.literal('request'), request: probeRequestSchema }),
  /** The agent measures no more cards for this request, and answers with `finishedRequestId`. 0.1.0 ignores it. */
  z.object({ type: z.literal('cancel'), id: labelField }),
  /** The way to the coordinator is open again, so whatever waits may be sent now. */
  z.object({ type: z.literal('ready') }),
]);
export type AgentNotice = z.output<typeof noticeSchema>;
