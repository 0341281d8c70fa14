import { createHash } from 'node:crypto';
import { hasDisplay, type Setup, type StoredSource } from '@tare/analysis';
import { aliasOf } from '@tare/importers';
import type { Host, Report } from '@tare/schema';

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

export function shortDigest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

const realmOf = (source: StoredSource): string => (source === 'imported' ? 'measured' : source);

/** A real card's UUID follows it from host to host. Any other id means something only on its own host. */
export function isGlobalId(deviceId: string, source: StoredSource = 'measured'): boolean {
  return source !== 'simulated' && UUID.test(deviceId);
}

export function deviceKeyOf(deviceId: string, host: string | null, source: StoredSource): string {
  return shortDigest([realmOf(source), isGlobalId(deviceId, source) ? null : host, deviceId]);
}

/** The same for an id and for what `--anonymize` makes of it. */
export function idDigestOf(deviceId: string, host: string | null, source: StoredSource): string {
  return `${realmOf(source)} ${aliasOf(deviceId, isGlobalId(deviceId, source) ? null : host)}`;
}

/** An agent's report has the agent's name as `name`, and the machine's own as `hostname`. */
export function machineOf(host: Host & { hostname?: unknown }): string | null {
  return host.machineId ?? (typeof host.hostname === 'string' ? host.hostname : host.name);
}

export function setupOf(report: Report, source: StoredSource): Omit<Setup, 'id'> {
  const { api, device, host, memory } = report;
  return {
    source,
    api,
    name: device.name,
    vendor: device.vendor,
    kind: device.kind,
    pciId: device.pciId,
    pciRevision: device.pciRevision,
    boardName: device.boardName,
    totalBytes: memory.totalBytes,
    partitionKind: device.partition?.kind ?? null,
    partitionProfile: device.partition?.profile ?? null,
    migEnabled: device.migEnabled,
    ecc: device.ecc,
    driver: device.driver,
    firmware: device.firmware,
    kernelModule: device.kernelModule,
    os: host.os,
    kernel: host.kernel,
    display: hasDisplay(report),
  };
}
