import { expect, test } from 'vitest';
import { formatGauges } from './gauge.ts';

test("users' text stays inside its label, what is unknown is left out, and nothing is added", () => {
  const text = formatGauges([
    {
      name: 'tare_device_usable_bytes',
      help: 'Usable.',
      samples: [
        [{ host: 'a"b\\c\nd', api: null, ecc: false }, 85_000_000_000],
        [{ host: 'unmeasured' }, null],
        [{}, 0],
      ],
    },
    { name: 'tare_problem', help: 'A problem.', samples: [] },
  ]);
  expect(text.split('\n')).toEqual([
    '# HELP tare_device_usable_bytes Usable.',
    '# TYPE tare_device_usable_bytes gauge',
    String.raw`tare_device_usable_bytes{host="a\"b\\c\nd",ecc="false"} 85000000000`,
    'tare_device_usable_bytes 0',
    '# HELP tare_problem A problem.',
    '# TYPE tare_problem gauge',
    '',
  ]);
});
