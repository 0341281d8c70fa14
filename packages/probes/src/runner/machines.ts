import { type CardUsage, type Loads, localMachine, type Machine, readSimulatedCard, simulatedMachine } from '@tare/gpu';
import type { SurveyOptions } from '../contract.ts';

function withNoUsers<Reading extends CardUsage>(reading: Reading): Reading {
  return { ...reading, holders: reading.holders?.map((holder) => ({ ...holder, user: null })) ?? null };
}

function hidingUsers(machine: Machine): Machine {
  return {
    ...machine,
    readCards: async () => (await machine.readCards()).map(withNoUsers),
    readUsage: async (deviceId) => withNoUsers(await machine.readUsage(deviceId)),
    async readLoads(): Promise<Loads> {
      const { loads = [], xids = [] } = (await machine.readLoads?.()) ?? {};
      return { loads: loads.map(withNoUsers), xids };
    },
    readProcesses: async (pids, holderPids) =>
      ((await machine.readProcesses?.(pids, holderPids)) ?? []).map((facts) => facts && { ...facts, user: null }),
  };
}

export function openMachine({ simulateFile, withoutUserNames }: SurveyOptions): Machine {
  const machine = simulateFile ? simulatedMachine(readSimulatedCard(simulateFile)) : localMachine();
  return withoutUserNames ? hidingUsers(machine) : machine;
}

/** No child outlives the work, however it ends. */
export async function withMachine<Result>(
  options: SurveyOptions,
  work: (machine: Machine) => Promise<Result>,
): Promise<Result> {
  const machine = openMachine(options);
  try {
    return await work(machine);
  } finally {
    await machine.close();
  }
}
