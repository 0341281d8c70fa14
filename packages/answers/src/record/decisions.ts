// What an admin decides about hosts and cards.
import { InputError } from '@tare/schema';
import {
  deviceKeyOf,
  listHeartbeatCards,
  listHostStatuses,
  listRetirements,
  readLabels,
  readSnapshot,
  type SeriesState,
  type Store,
  setRetired,
  writeLabels,
} from '@tare/store';
import * as z from 'zod';
import { checkLabel, type Label } from '../query/labels.ts';
import { deviceNameOf, deviceNameShape, textOrNull } from '../query/shapes.ts';

const MAX_LABELS = 32;

function ownDevices(store: Store): SeriesState[] {
  const devices = [...readSnapshot(store).devices.values()].map(([series]) => series as SeriesState);
  return devices.filter(({ latest }) => latest.setup.source !== 'reference');
}

/** The host that a typed name means. Letter case counts only where two differ in nothing else. */
export function requireHost(store: Store, typed: string): string {
  const retired = listRetirements(store).filter(({ kind }) => kind === 'host');
  const names = new Set([...listHostStatuses(store), ...retired].map(({ name }) => name));
  for (const { host } of ownDevices(store)) if (host !== null) names.add(host);
  const alike = names.has(typed) ? [typed] : [...names].filter((name) => name.toLowerCase() === typed.toLowerCase());
  if (alike[0] !== undefined && alike.length === 1) return alike[0];
  if (alike.length > 1) throw new InputError(`${JSON.stringify(typed)} could be ${alike.join(' or ')}`);
  throw new InputError(`no host is named ${JSON.stringify(typed)}: \`tare hosts\` and \`tare devices\` list them`);
}

type KnownDevice = Pick<SeriesState, 'deviceKey' | 'deviceId' | 'host'> & { name: string | null };

/** A card that was always busy has no report, and is known only from its host's heartbeats. */
function knownDevices(store: Store): KnownDevice[] {
  const recorded = ownDevices(store).map((series) => ({ ...series, name: series.latest.setup.name }));
  const places = new Set(recorded.map(({ host, deviceId }) => `${host} ${deviceId}`));
  const listed = listHeartbeatCards(store, Infinity).filter(
    ({ agent, deviceId }) => !places.has(`${agent} ${deviceId}`),
  );
  const unrecorded = listed.map(({ agent: host, deviceId, name }) => ({
    deviceKey: deviceKeyOf(deviceId, host, 'measured'),
    deviceId,
    host,
    name,
  }));
  return [...recorded, ...unrecorded];
}

function requireDevice(store: Store, typed: string): KnownDevice {
  const found = knownDevices(store).filter(
    ({ deviceKey, deviceId }) => deviceKey === typed || deviceId.toLowerCase() === typed.toLowerCase(),
  );
  if (found[0] && found.length === 1) return found[0];
  if (found.length === 0)
    throw new InputError(`no device has the id ${JSON.stringify(typed)}: \`tare devices\` lists them`);
  const keys = found.map(({ deviceKey, host, name }) => `${deviceKey} (${name} on ${host ?? 'no host'})`);
  throw new InputError(`${found.length} devices have that id. Give the key of one: ${keys.slice(0, 8).join(', ')}`);
}

export const retireSchema = z.strictObject({
  host: z.string().optional().describe("A host's name. Its cards go with it."),
  device: z.string().optional().describe("A device's id, or the key in the address of its page."),
  undo: z.boolean().optional().describe('Brings it back.'),
});

export const retiredShape = z.object({
  host: textOrNull.describe('Null where one device was named.'),
  retired: z.boolean(),
  changed: z.boolean().describe('False if it was so already.'),
  items: z.array(deviceNameShape).describe('The devices that it concerns.'),
});
export type Retired = z.output<typeof retiredShape>;

/** Takes a host or a card out of the present, and keeps its past. */
export function retire(store: Store, { host, device, undo = false }: z.output<typeof retireSchema>): Retired {
  if ((host === undefined) === (device === undefined)) throw new InputError('name either a host or a device');
  if (host !== undefined) {
    const name = requireHost(store, host);
    const changed = setRetired(store, 'host', name, !undo);
    const own = ownDevices(store).filter((series) => series.host === name);
    return { host: name, retired: !undo, changed, items: own.map(deviceNameOf) };
  }
  const series = requireDevice(store, device as string);
  if (undo && listRetirements(store).some(({ kind, name }) => kind === 'host' && name === series.host)) {
    throw new InputError(`it is retired with its host, ${series.host}: bring that back first`);
  }
  const changed = setRetired(store, 'device', series.deviceKey, !undo);
  return { host: null, retired: !undo, changed, items: [deviceNameOf(series)] };
}

export const labelledShape = z.object({ host: z.string(), labels: z.record(z.string(), z.string()) });
export type Labelled = z.output<typeof labelledShape>;

/** An empty value takes that label away. With no changes, it only gives the host's labels. */
export function labelHost(store: Store, typed: string, changes: Label[]): Labelled {
  const labels = changes.map(checkLabel);
  const host = requireHost(store, typed);
  return store.transaction(() => {
    writeLabels(store, host, labels);
    const all = readLabels(store, [host]).get(host) ?? {};
    if (Object.keys(all).length > MAX_LABELS) throw new InputError(`a host takes up to ${MAX_LABELS} labels`);
    return { host, labels: all };
  });
}
