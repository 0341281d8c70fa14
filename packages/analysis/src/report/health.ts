import { formatNumber, type HealthCode, type HealthCounters, type HealthFinding } from '@tare/schema';

/** The power cap is not a fault: every card meets it under load. */
const FAULTY_THROTTLES = ['hardware slowdown', 'thermal', 'power brake'];
/** NVIDIA takes a card back with 60 retired pages, and its table ends at 64 ("Dynamic Page Retirement"). */
const NVIDIA_RETIRED_PAGE_LIMIT = 60;
/** A few corrected errors are no fault. Both numbers are Tare's own choice. */
const CORRECTED_ERROR_LIMITS = { recent: 100, sinceDriverLoad: 1000 };

export const faultyThrottles = (reasons: string[] | null | undefined): string[] =>
  reasons?.filter((reason) => FAULTY_THROTTLES.includes(reason)) ?? [];

/** The counters of one reading, with what only a watcher can add to them. */
export interface CardHealth extends HealthCounters {
  recentCorrectedErrors?: number;
  /** `throttleReasons` have held over many samples, and not only at one reading. */
  isThrottlingLasting?: boolean;
}

type Wording = Omit<HealthFinding, 'code'>;

const counted = (count: number, noun: string): string => `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Errors from before the last reset are done with once the card has taken their memory out of use. */
function isRepaired({ repairs, rowRemapPending, rowRemapFailed, pageRetirementPending }: CardHealth): boolean {
  return Boolean(repairs) && !rowRemapPending && !rowRemapFailed && !pageRetirementPending;
}

const RULES: Partial<Record<HealthCode, (health: CardHealth) => Wording | null>> = {
  'ecc-uncorrectable': (health) => {
    const sinceLoad = health.uncorrectableErrors ?? 0;
    const lifetime = health.lifetimeUncorrectableErrors ?? 0;
    const level = Math.max(sinceLoad, lifetime);
    if (sinceLoad > 0) {
      const inAll = lifetime > sinceLoad ? `, and ${formatNumber(lifetime)} in its life` : '';
      return {
        message: `The card has had ${counted(sinceLoad, 'uncorrectable ECC error')} since its driver was loaded${inAll}.`,
        advice:
          'Results from that time may be wrong. Let its jobs end, then reset the card or reboot. If errors come back, replace it.',
        level,
      };
    }
    if (lifetime === 0 || isRepaired(health)) return null;
    return {
      message: `The card has had ${counted(lifetime, 'uncorrectable ECC error')} in its life, and does not show that their memory is out of use.`,
      advice: "Run the vendor's diagnostics on it. If the count rises, replace the card.",
      level,
    };
  },

  'ecc-rising': ({ correctedErrors, recentCorrectedErrors = 0 }) => {
    const count = correctedErrors ?? 0;
    const isRising = recentCorrectedErrors >= CORRECTED_ERROR_LIMITS.recent;
    if (!isRising && count < CORRECTED_ERROR_LIMITS.sinceDriverLoad) return null;
    const lately = isRising ? `, ${formatNumber(recentCorrectedErrors)} of them lately` : '';
    return {
      message: `The card has corrected ${counted(count, 'ECC error')} since its driver was loaded${lately}.`,
      advice:
        'Results are still right, but such memory often fails later. Reset the card when it is free, and replace it if this goes on.',
      // The count's digits, since a card like this adds to it all the time.
      level: `${count}`.length,
    };
  },

  'row-remap-pending': ({ rowRemapPending, repairs }) =>
    rowRemapPending
      ? {
          message: 'A bad row of memory waits to be replaced by a spare one.',
          advice: 'Reset the card or reboot once its jobs have ended: only that makes the repair.',
          level: Math.max(1, repairs ?? 0),
        }
      : null,

  'row-remap-failed': ({ rowRemapFailed }) =>
    rowRemapFailed
      ? {
          message: 'The card has failed to take bad memory out of use.',
          advice: 'Keep jobs off it, and ask the vendor to replace it.',
          level: 1,
        }
      : null,

  'page-retirement-pending': ({ pageRetirementPending, retiredPages }) =>
    pageRetirementPending
      ? {
          message: 'A bad page of memory waits to be retired, and jobs can still be given it.',
          advice: 'Reset the card or reboot once its jobs have ended: only that retires the page.',
          level: Math.max(1, retiredPages ?? 0),
        }
      : null,

  'pages-retired': ({ retiredPages, retiredPageLimit }) =>
    retiredPages && retiredPages >= (retiredPageLimit || NVIDIA_RETIRED_PAGE_LIMIT)
      ? {
          message: `The card has retired ${counted(retiredPages, 'page')} of bad memory, and can retire few more.`,
          advice: 'Ask the vendor to replace it.',
          level: retiredPages,
        }
      : null,

  throttling: ({ throttleReasons, isThrottlingLasting }) => {
    const reasons = faultyThrottles(throttleReasons);
    if (reasons.length === 0) return null;
    const when = isThrottlingLasting ? 'keeps slowing itself' : 'was slowing itself when it was read';
    return {
      message: `The card ${when} (${reasons.join(', ')}), so its jobs take longer.`,
      advice: 'Check its fans, airflow and power supply.',
      level: reasons.length,
    };
  },
};

/** What a card's counters show, whether a monitor read them or a vendor's tool wrote them down. */
export function healthFindingsOf(health: CardHealth = {}): HealthFinding[] {
  return Object.entries(RULES).flatMap(([code, rule]) => {
    const wording = rule(health);
    return wording ? [{ code: code as HealthCode, ...wording }] : [];
  });
}
