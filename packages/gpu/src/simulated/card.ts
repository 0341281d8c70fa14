import { readFileSync, statSync } from 'node:fs';
import { APIS, DEVICE_KINDS, decodeText, InputError, KiB, messageOf, parseSize, TiB } from '@tare/schema';
import * as z from 'zod';
import { MATRIX_PRECISIONS } from '../matrix.ts';

const MAX_FILE_BYTES = 64 * KiB;
const LIMITS = ['apiVisibleBytes', 'maxAllocationBytes', 'claimedMaxAllocationBytes', 'wrapsAtBytes'];

const size = z.preprocess(
  (value) => (typeof value === 'string' ? parseSize(value) : value),
  z
    .int()
    .min(0)
    .max(4 * TiB),
);
const label = z.string().min(1).max(256);
const lowerCase = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>, z.input<Schema>> =>
  z.preprocess((value) => (typeof value === 'string' ? value.toLowerCase() : value), schema) as never;

const count = z.int().min(0);
const healthSchema = z
  .strictObject({
    uncorrectableErrors: count,
    correctedErrors: count,
    rowRemapPending: z.boolean(),
    rowRemapFailed: z.boolean(),
    retiredPages: count,
    pageRetirementPending: z.boolean(),
    throttleReasons: z.array(lowerCase(z.enum(['power cap', 'hardware slowdown', 'thermal', 'power brake']))),
  })
  .partial();

const cardSchema = z
  .strictObject({
    name: label,
    vendor: lowerCase(label).default('nvidia'),
    driver: label.default('1.0'),
    api: lowerCase(z.enum(APIS)).default('cuda'),
    /** Null for unified memory, of which the monitor gives no total. */
    totalBytes: size.nullable(),
    reservedBytes: size.default(0),
    contextBytes: size.default(0),
    otherProcessBytes: size.default(0),
    apiVisibleBytes: size.optional(),
    maxAllocationBytes: size.optional(),
    claimedMaxAllocationBytes: size.optional(),
    spillBytes: size.default(0),
    slowBytes: size.default(0),
    wrapsAtBytes: size.optional(),
    lazy: z.boolean().default(false),
    fault: lowerCase(z.enum(['hang', 'crash'])).optional(),

    utilizationPercent: z.number().min(0).max(100).optional(),
    powerWatts: z.number().min(0).max(100_000).optional(),
    health: healthSchema.optional(),

    id: label.optional(),
    kind: lowerCase(z.enum(DEVICE_KINDS)).optional(),
    ecc: z.boolean().optional(),
    display: z.boolean().default(false),
    kernelModule: label.optional(),
    firmware: label.optional(),
    partition: z.strictObject({ kind: z.enum(['mig', 'vgpu']), profile: label, parentId: label.optional() }).optional(),
    bandwidthBytesPerSecond: z.number().min(1e9).default(500e9),
    fp32FlopsPerSecond: z.number().min(1e9).default(20e12),
    matrixFlopsPerSecond: z.partialRecord(z.enum(MATRIX_PRECISIONS), z.number().min(1e9)).optional(),
    residentThreads: z.int().positive().default(65_536),
    allocationStepBytes: size.pipe(z.int().min(16)).default(512),
    /** How far one run's speeds lie from another's, as a share. */
    noise: z.number().min(0).max(0.2).default(0),
    seed: z.int().default(1),
  })
  .refine((card) => card.reservedBytes + card.otherProcessBytes <= (card.totalBytes ?? Number.POSITIVE_INFINITY), {
    error: 'reservedBytes and otherProcessBytes come to more than totalBytes',
  });

export type SimulatedCard = z.output<typeof cardSchema>;
export type SimulatedCardInput = z.input<typeof cardSchema>;

/** A template's unused keys are left as null, or as a limit of 0. */
function withoutBlanks(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const isBlank = ([key, given]: [string, unknown]): boolean =>
    (given === null && key !== 'totalBytes') || (given === 0 && LIMITS.includes(key));
  return Object.fromEntries(Object.entries(value).filter((entry) => !isBlank(entry)));
}

export function parseSimulatedCard(value: unknown): SimulatedCard {
  const result = cardSchema.safeParse(withoutBlanks(value));
  if (result.success) return result.data;
  const causes = result.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new InputError(causes.join('; '));
}

export function readSimulatedCard(file: string): SimulatedCard {
  try {
    const stats = statSync(file);
    if (stats.isDirectory() || stats.size > MAX_FILE_BYTES) throw new Error('it is not a file of up to 64 KiB');
    return parseSimulatedCard(JSON.parse(decodeText(readFileSync(file))));
  } catch (error) {
    throw new InputError(`cannot use ${file} as a simulated card, which is a JSON file: ${messageOf(error)}`);
  }
}
