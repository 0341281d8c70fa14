import type { Store } from '@tare/store';
import type { Reader } from '../query/declaration.ts';
import { USUAL_DAYS, type UsageFilter, usageScopeOf } from '../usage/scope.ts';
import { groupUsage, readUsage } from '../usage/usage.ts';
import type { UsageItem } from '../usage/usage-item.ts';
import type { Gauge, GaugeLabels, GaugeSample } from './gauge.ts';

const secondsOf = (hours: number | null): number | null => hours && Math.round(hours * 3_600_000) / 1000;

function gaugesOf(name: string, items: UsageItem[], labelsOf: (item: UsageItem) => GaugeLabels): Gauge[] {
  const each = (read: (item: UsageItem) => number | null): GaugeSample[] =>
    items.map((item) => [{ ...labelsOf(item), basis: item.basis }, read(item)]);
  const inState = (state: string, read: (item: UsageItem) => number): GaugeSample[] =>
    each((item) => secondsOf(read(item))).map(([labels, value]) => [{ ...labels, state }, value]);
  const period = `over the last ${USUAL_DAYS} days`;
  const isUser = name === 'user';
  const gauges: Gauge[] = [
    {
      name: `tare_${name}_usage_seconds`,
      help: `Card time in each state, ${period}.`,
      samples: [
        ...inState('busy', (item) => item.busyHours),
        ...inState('held_idle', (item) => item.heldIdleHours),
        ...(isUser ? [] : inState('idle', (item) => item.idleHours)),
        ...(isUser ? [] : inState('unwatched', (item) => item.unwatchedHours)),
      ],
    },
    {
      name: `tare_${name}_usage_fixed_share_seconds`,
      help: `Card time held by jobs that take a fixed share of any card, ${period}.`,
      samples: each((item) => secondsOf(item.fixedShareHours)),
    },
    {
      name: `tare_${name}_usage_peak_bytes`,
      help: `The most memory in use on one card, ${period}.`,
      samples: each((item) => item.peakBytes),
    },
    {
      name: `tare_${name}_usage_p95_bytes`,
      help: `What 95% of the held hours peaked within, without fixed shares, ${period}.`,
      samples: each((item) => item.p95Bytes),
    },
  ];
  if (name !== 'model') return gauges;
  const help = `Time in which every card of the model was taken, ${period}.`;
  return [
    ...gauges,
    { name: 'tare_model_all_taken_seconds', help, samples: each((item) => secondsOf(item.allTakenHours)) },
  ];
}

/** What `tare usage` gives by card and by model and, for an admin, by user. None until some card has been watched. */
export function usageGauges(store: Store, filter: UsageFilter, reader?: Reader): Gauge[] {
  const reading = readUsage(store, usageScopeOf(store, filter));
  if (reading.cards.length === 0) return [];
  const ofCard = ({ host, deviceKey, model }: UsageItem): GaugeLabels => ({ host, device: deviceKey, model });
  return [
    ...gaugesOf('device', groupUsage(store, reading, 'card'), ofCard),
    ...gaugesOf('model', groupUsage(store, reading, 'model'), ({ key }) => ({ model: key })),
    ...(reader?.isAdmin ? gaugesOf('user', groupUsage(store, reading, 'user'), ({ key }) => ({ user: key })) : []),
  ];
}
