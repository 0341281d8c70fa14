import { GiB, heartbeatSchema, MiB, parseWorkload } from '@tare/schema';
import {
  addAgent,
  addReports,
  listWorkloads,
  openDatabase,
  recordHeartbeat,
  removeWorkload,
  type Store,
  saveWorkload,
} from '@tare/store';
import { beforeEach, describe, expect, test } from 'vitest';
import { scratchDir } from '../../../../test/support/tare.ts';
import { cardReport } from '../../../../test/support/workloads.ts';
import { setQuote } from '../catalog/mod.ts';
import {
  answerFit,
  answerFitOnReports,
  describeCheapest,
  describePicks,
  shortlist,
  workloadsStoppedBy,
} from '../mod.ts';

const RTX_4090 = { name: 'NVIDIA GeForce RTX 4090' };
let store: Store;

beforeEach(() => {
  store = openDatabase(scratchDir());
  return () => store.close();
});

const send = (agent, ...reports) => addReports(store, { origin: 'agent', agent }, reports);
const fit = (yaml, scope = {}) => answerFit(store, parseWorkload(yaml), scope);
const fleet = (yaml, scope = {}) => fit(yaml, scope).cards.filter(({ origin }) => origin === 'fleet');
const save = (yaml, options = {}) => saveWorkload(store, parseWorkload(yaml), options);

describe('a job that no one card holds', () => {
  function addHost(name, occupancies) {
    send(name, ...occupancies.map((_, index) => cardReport(8 * GiB, { device: { id: `${name}-${index}` } })));
    addAgent(store, { name, publicKey: name, local: false });
    const cards = occupancies.map((occupancy, index) => ({
      device: { id: `${name}-${index}` },
      usedBytes: occupancy === 'idle' ? 0 : 7 * GiB,
      occupancy,
      holders: [],
    }));
    const sign = { version: '1', sentAt: new Date().toISOString(), intervalSeconds: 600, activity: '' };
    recordHeartbeat(store, name, heartbeatSchema.parse({ ...sign, host: {}, cards, spooledReports: 0 }), Date.now());
  }

  test('is told how many would, and can start only where that many are free in one host', () => {
    addHost('free', ['idle', 'idle', 'busy', 'idle']);
    addHost('half', ['idle', 'idle', 'busy', 'busy']);
    addHost('small', ['idle', 'idle']);
    const single = fit('arrays: [20GiB]', { card: 'Test card' });
    expect(single).toMatchObject({ smallest: null, fewestCards: { name: 'Test card', cardCount: 3 }, machines: [] });
    expect(single.warnings.map(({ code }) => code)).toEqual(['several-cards']);
    expect(single.hosts.map(({ host, freeCount, availability }) => `${host} ${freeCount} ${availability}`)).toEqual([
      'free 3 idle',
      'half 2 busy',
    ]);

    const spread = fit('arrays: [20GiB]\ncards: auto', { card: 'Test card' });
    expect(spread.cards).toMatchObject([{ cardCount: 3, verdict: 'fits' }]);
    expect(spread.machines.filter(({ availability }) => availability === 'idle').map(({ host }) => host)).toEqual([
      'free',
      'free',
      'free',
    ]);
  });

  test('is priced by all its cards', () => {
    setQuote(store, 'RTX 4090', '1');
    setQuote(store, 'RTX A6000', '3');
    expect(fit('arrays: [{ size: 80GiB, split: true }]\ncards: auto').cheapest).toMatchObject({
      name: expect.stringContaining('4090'),
      cardCount: 4,
    });
    setQuote(store, 'RTX 4090', '2');
    expect(fit('arrays: [{ size: 80GiB, split: true }]\ncards: auto').cheapest).toMatchObject({
      name: expect.stringContaining('A6000'),
      cardCount: 2,
    });
  });
});

test('a size in the filter is the size on the box, and the smallest card that holds a job is named', () => {
  const { cards, smallest } = fit('arrays: [{ size: 1GiB, split: true }]', { card: '24 GB' });
  expect(cards.map(({ name }) => name)).toContain(RTX_4090.name);
  expect(new Set(cards.map(({ advertisedBytes }) => advertisedBytes))).toEqual(new Set([24 * GiB]));
  expect(smallest).not.toBeNull();
  expect(fit('arrays: [{ size: 26GiB, split: true }]', { card: 'GeForce RTX' }).smallest.name).toContain('5090');
});

function beat(name, usedBytes, occupancy, atMs) {
  const cards = [{ device: { id: 'card-0' }, usedBytes, occupancy, holders: [] }];
  const sign = { version: '1', sentAt: new Date().toISOString(), intervalSeconds: 600, activity: '' };
  recordHeartbeat(store, name, heartbeatSchema.parse({ ...sign, host: {}, cards, spooledReports: 0 }), atMs);
}

describe('the fleet', () => {
  test('has a row for cards that are alike, and another for the odd one', () => {
    for (const host of ['a', 'b']) send(host, cardReport(8 * GiB));
    send('c', cardReport(7 * GiB));
    const rows = fleet('arrays: [7.5GiB]').map(({ verdict, devices }) => [verdict, devices.map(({ host }) => host)]);
    expect(rows).toEqual([
      ['no', ['c']],
      ['fits', ['a', 'b']],
    ]);
  });

  test('is judged by its last clean report, and estimated where it has never been idle', () => {
    const busy = { memory: { usableBytes: null }, findings: [{ code: 'busy', message: 'busy' }] };
    send('a', cardReport(8 * GiB), cardReport(8 * GiB, busy));
    send('b', cardReport(8 * GiB, busy));
    const bases = fleet('arrays: [1GiB]').map(({ devices, basis }) => [devices[0].host, basis]);
    expect(Object.fromEntries(bases)).toEqual({ a: 'measured', b: 'estimated' });
  });

  test('leaves out software devices and, unless asked, simulated ones', () => {
    send('a', cardReport(GiB, { device: { kind: 'software' } }));
    send('b', cardReport(GiB, { source: 'simulated' }));
    expect(fleet('arrays: [1MiB]')).toEqual([]);
    expect(fleet('arrays: [1MiB]', { simulated: true })).toMatchObject([{ basis: 'simulated' }]);
  });

  test("never passes one API's measurement off as another's", () => {
    send('a', cardReport(8 * GiB), cardReport(8.1 * 1e9, { api: 'opencl' }));
    const through = (api) => fleet(`arrays: [1MiB]\napi: ${api}`)[0];
    expect(through('')).toMatchObject({ api: 'cuda', usableBytes: 8 * GiB });
    expect(through('opencl')).toMatchObject({ api: 'opencl', usableBytes: 8.1e9, basis: 'measured' });
    expect(through('webgpu')).toMatchObject({ api: 'webgpu', basis: 'estimated' });
  });

  test('says which machines could run the job now', () => {
    const states = { idle: [0, 'idle'], light: [GiB, 'busy'], full: [5 * GiB, 'busy'], silent: [0, 'idle'] };
    for (const [name, [usedBytes, occupancy]] of Object.entries(states)) {
      send(name, cardReport(8 * GiB));
      addAgent(store, { name, publicKey: name, local: false });
      beat(name, usedBytes, occupancy, name === 'silent' ? 0 : Date.now());
    }
    send('small', cardReport(2 * GiB));
    expect(fit('arrays: [4GiB]').machines.map(({ host, availability }) => `${host} ${availability}`)).toEqual([
      'idle idle',
      'light shared',
      'full busy',
      'silent offline',
    ]);
    beat('idle', 7 * GiB, 'busy', Date.now() + 1000);
    expect(fit('arrays: [4GiB]').machines[0].host).toBe('light');
  });
});

describe('the catalogue', () => {
  test('gives way to a measurement of the same model', () => {
    const bases = () =>
      fit('arrays: [1GiB]')
        .cards.filter(({ name }) => /RTX 4090$/.test(name))
        .map(({ basis }) => basis);
    expect(bases()).toEqual(['estimated']);
    send('a', cardReport(23 * GiB, { device: RTX_4090 }));
    expect(bases()).toEqual(['measured']);
  });

  test('offers a CUDA job no card of another vendor, and says so', () => {
    const { cards, warnings } = fit('arrays: [1GiB]\napi: cuda');
    expect(cards.filter(({ name }) => /Radeon|Arc|Apple/.test(name))).toEqual([]);
    expect(warnings).toMatchObject([{ code: 'api-unavailable' }]);
  });

  test('names a tight card as the cheapest only where none fits, and says what that rests on', () => {
    setQuote(store, RTX_4090.name, '$1');
    expect(fit('arrays: [22GiB]').cheapest?.verdict).toBe('fits');
    const { cheapest } = fit('arrays: [22GiB]', { card: 'RTX 4090' });
    expect(describeCheapest(cheapest)).toBe('$1 quoted (tight, estimated, through CUDA)');
  });

  test('lists the cards that may hold a job before those that cannot', () => {
    const [first] = shortlist(fit('arrays: [400GiB]').cards, 8);
    expect(first.verdict).toBe('unknown');
  });

  test('is searched by a part of a name', () => {
    expect(fit('arrays: [1GiB]', { card: 'TESLA c-2050' }).cards).toMatchObject([
      { name: expect.stringContaining('C2050') },
    ]);
    expect(() => fit('arrays: [1GiB]', { card: 'abacus' })).toThrow(/no card is named like "abacus"/);
  });
});

test("a file's card is judged by its latest clean report, and nothing else is listed", () => {
  const reports = [cardReport(4 * GiB), cardReport(8 * GiB), cardReport(GiB, { memory: { limitedBy: 'budget' } })];
  const { cards } = answerFitOnReports(reports.reverse(), parseWorkload('arrays: [6GiB]'));
  expect(cards).toMatchObject([{ name: 'Test card', driver: '1.0', verdict: 'fits', headroomBytes: 2 * GiB }]);
});

test("a file's card with ECC on is not judged by its report with ECC off", () => {
  const reports = [cardReport(15 * GiB, { device: { ecc: true } }), cardReport(16 * GiB, { device: { ecc: false } })];
  expect(answerFitOnReports(reports, parseWorkload('arrays: [15.1GiB]')).cards).toMatchObject([
    { ecc: true, verdict: 'no' },
    { ecc: false, verdict: 'fits' },
  ]);
});

describe('saved workloads', () => {
  test('are replaced only when that is asked for', () => {
    save('name: solver\narrays: [1GiB]');
    save('name: solver\narrays: [1GiB]');
    expect(() => save('name: solver\narrays: [2GiB]')).toThrow(/another workload is saved as "solver"/);
    save('name: solver\narrays: [3GiB]', { replace: true });
    expect(listWorkloads(store)).toMatchObject([{ workload: { arrays: [{ size: 3 * GiB }] } }]);
    expect(() => removeWorkload(store, 'solvr')).toThrow('Did you mean "solver"?');
  });

  test('are named when a driver takes the memory that they needed', () => {
    send('a', cardReport(8192 * MiB), cardReport(7900 * MiB, { device: { driver: '2.0' }, costs: { fft: null } }));
    save('name: stopped\narrays: [8000MiB]');
    save('name: never fitted\narrays: [9000MiB]');
    save('name: other API\narrays: [8000MiB]\napi: opencl');
    save('name: its FFT was not measured again\narrays: [7800MiB]\ngrid: 256^3\nfft: complex128');
    expect(workloadsStoppedBy(store, 1, 2)).toEqual(['stopped']);
    expect(workloadsStoppedBy(store, 2, 1)).toEqual([]);
  });
});

describe('a job in doubles', () => {
  const SOLVER = 'grid: 512x512x512\narrays: [8 x float64]';

  test('is warned off the cards that lack FP64, and they come after the others in every pick', () => {
    setQuote(store, RTX_4090.name, '$1');
    const answer = fit(SOLVER);
    const picks = [answer.cheapest, answer.smallest, ...shortlist(answer.cards, 8)];
    expect(picks.map(({ caution }) => caution)).toEqual(picks.map(() => null));
    expect(answer.cards.find(({ name }) => name === RTX_4090.name)).toMatchObject({
      verdict: 'fits',
      caution: 'It has little FP64: doubles run at 1/64 of its FP32 rate.',
    });
    expect(describePicks(answer)).toMatch(/^The verdicts judge memory alone\. The job is in doubles/);

    const singles = fit(SOLVER.replace('float64', 'float32'));
    expect([singles.cheapest.name, describePicks(singles)]).toEqual([RTX_4090.name, null]);
  });

  test('is told so where only such a card is left to pick', () => {
    expect(describePicks(fit(SOLVER, { card: 'RTX 4090' }))).toMatch(/RTX 4090.* is a poor choice.*little FP64/);
  });
});
