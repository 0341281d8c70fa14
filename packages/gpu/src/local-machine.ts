import { APIS, type Api, OperationError } from '@tare/schema';
import pTimeout from 'p-timeout';
import { type Child, startChild } from './child-process.ts';
import type { Device } from './device.ts';
import { takeEarlyChildren } from './early-children.ts';
import type { Machine, Session } from './machine.ts';

/** NVML takes seconds to wake a sleeping card, and never returns from one that has fallen off the bus. */
const MONITOR_TIMEOUT_SECONDS = 60;

async function openRemote({ call }: Child, api: Api, index: number): Promise<Device> {
  const { traits, methods } = await call.open(api, index);
  const stubs = methods.map((method) => [method, (...args: unknown[]) => call.callDevice(method, args)]);
  return { ...Object.fromEntries(stubs), traits };
}

function unlessHung<Result>(reading: Promise<Result>): Promise<Result> {
  const explained = reading.catch((error) => {
    throw new OperationError(`the GPU monitor failed: ${error.message}`);
  });
  const message = new OperationError(`the GPU driver gave no answer in ${MONITOR_TIMEOUT_SECONDS} s`);
  return pTimeout(explained, { milliseconds: MONITOR_TIMEOUT_SECONDS * 1000, message });
}

/** This host. The monitors have a child of their own, so that they answer while a driver call blocks another. */
export function localMachine(): Machine {
  const [monitor = startChild(), ...unused] = takeEarlyChildren();
  const children = [monitor, ...unused];
  return {
    source: 'measured',
    apis: APIS,
    readCards: () => unlessHung(monitor.call.readCards()),
    readFaults: () => unlessHung(monitor.call.readFaults()),
    readUsage: (deviceId) => unlessHung(monitor.call.readUsage(deviceId)),
    readLoads: () => unlessHung(monitor.call.readLoads()),
    readProcesses: (pids, holderPids) => unlessHung(monitor.call.readProcesses(pids, holderPids)),
    readConditions: (deviceId) => unlessHung(monitor.call.readConditions(deviceId)),
    findFftLibrary: () => unlessHung(monitor.call.findFftLibrary()),
    start(api, environment): Session {
      const child = environment ? startChild(environment) : (unused.shift() ?? startChild());
      children.push(child);
      return {
        pid: child.pid,
        list: () => child.call.list(api),
        open: (index) => openRemote(child, api, index),
        end: child.kill,
      };
    },
    async close(): Promise<void> {
      await Promise.all(children.map((child) => child.kill()));
    },
  };
}
