import { GiB } from '@tare/schema';
import { CARD_FIGURES, type Card, cardId, type PriceKind, type Segment } from '../card.ts';
import { vendorOfName } from '../spelling.ts';
import { ALIASES } from './aliases.ts';
import { AMD } from './amd.ts';
import { APPLE } from './apple.ts';
import { specsOf } from './chips/mod.ts';
import { INTEL } from './intel.ts';
import { NVIDIA_DATACENTER } from './nvidia-datacenter.ts';
import { NVIDIA_GEFORCE } from './nvidia-geforce.ts';
import { NVIDIA_WORKSTATION } from './nvidia-workstation.ts';
import { PCI_IDS } from './pci-ids.ts';
import { REPORTED } from './reported.ts';
import type { CardRow, CardSeries } from './series.ts';
import { CATALOG_SOURCES } from './sources.ts';

/** No vendor publishes a price for a data-centre card. */
function priceKindOf(segment: Segment, model: string): PriceKind {
  if (segment === 'system') return 'system';
  return segment === 'datacenter' || model === 'PRO V620' ? 'street' : 'launch';
}

function toCard(series: CardSeries, row: CardRow): Card {
  const [model, sizeGiB, memoryType, gigabytesPerSecond, powerWatts, launchPriceUsd, otherSources] = row;
  const name = `${series.brand} ${model}`;
  const figures = {
    advertisedBytes: sizeGiB * GiB,
    memoryType,
    bandwidthBytesPerSecond: gigabytesPerSecond === null ? null : Math.round(gigabytesPerSecond * 1e9),
    powerWatts,
    launchPriceUsd,
  };
  const { size, type, bandwidth, power, price } = { ...series.sources, ...otherSources };
  const sourceNames = {
    advertisedBytes: size,
    memoryType: type,
    bandwidthBytesPerSecond: bandwidth,
    powerWatts: power,
    launchPriceUsd: price,
  };
  const known = CARD_FIGURES.filter((figure) => figures[figure] !== null);
  const sizeless = model.replace(/ \d+GB$/, '');
  const vendor = vendorOfName(series.brand);
  const segment = series.segment;
  const { specs, sources } = specsOf({ model, vendor, segment, memoryType });
  return {
    id: cardId(name),
    name,
    vendor,
    segment,
    ...figures,
    priceKind: launchPriceUsd === null ? null : priceKindOf(segment, model),
    ...specs,
    quote: null,
    quoteUsd: null,
    quoteNote: null,
    price: null,
    aliases: ALIASES[model] ?? ALIASES[sizeless] ?? [],
    pciIds: PCI_IDS[model] ?? PCI_IDS[sizeless] ?? [],
    reported: REPORTED[model] ?? [],
    sources: {
      ...Object.fromEntries(known.map((figure) => [figure, CATALOG_SOURCES[sourceNames[figure]]])),
      ...sources,
    },
    origin: 'built-in',
  };
}

export const BUILT_IN_CARDS: Card[] = [NVIDIA_DATACENTER, NVIDIA_WORKSTATION, NVIDIA_GEFORCE, AMD, INTEL, APPLE]
  .flat()
  .flatMap((series) => series.rows.map((row) => toCard(series, row)));
