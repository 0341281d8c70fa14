import type { Api, DeviceInfo, DriverFault, Host } from '@tare/schema';
import type { CardState, SurveyOptions } from './contract.ts';
import { Discovery } from './runner/discovery.ts';
import { describeHost, tellingEnvironment } from './runner/host.ts';
import { withMachine } from './runner/machines.ts';
import { stateOf } from './survey.ts';

export interface Diagnosis {
  host: Host;
  environment: Record<string, string>;
  cards: CardState[];
  faults: DriverFault[];
  /** `problems` says what an API does not reach, and how to get it. */
  apis: { api: Api; devices: Pick<DeviceInfo, 'id' | 'name' | 'kind'>[]; problems: string[] }[];
  fftLibrary: string | null;
}

/** What each API reaches on this host, and who is on the cards. Runs no probe. */
export function diagnoseHost(options: SurveyOptions = {}): Promise<Diagnosis> {
  return withMachine(options, async (machine) => {
    const discovery = new Discovery(machine, options);
    const apis: Diagnosis['apis'] = [];
    for (const api of machine.apis) {
      const devices = [];
      for (const { target, listingProcess } of await discovery.targetsOf(api)) {
        const { id, name, kind } = target.device;
        devices.push({ id, name, kind });
        await listingProcess?.session.end();
      }
      const problems = discovery.skipped.filter((skip) => skip.api === api).map(({ reason }) => reason);
      apis.push({ api, devices, problems });
    }
    const fftLibrary = await machine.findFftLibrary();
    return {
      host: describeHost(),
      environment: tellingEnvironment(),
      cards: discovery.cards.map(stateOf),
      faults: discovery.faults,
      apis,
      fftLibrary,
    };
  });
}
