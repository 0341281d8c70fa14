import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stopAll } from '../fleet/support/processes.ts';
import { type Facts, takeTour } from './tour.ts';

const FROZEN: Record<string, string[]> = JSON.parse(readFileSync('test/compatibility/0.1.0.json', 'utf8'));

let facts: Facts;
beforeAll(async () => {
  facts = await takeTour((helpCommand) => helpCommand in FROZEN);
}, 600_000);
afterAll(stopAll);

const KINDS = {
  'commands and flags': /^tare .*--help$/,
  "commands' answers and exit statuses": /^tare (?!.*--help$)/,
  'routes and their answers': /^(GET|POST|DELETE) /,
  'parameters and fields in OpenAPI': /^OpenAPI /,
  'metrics and labels': /^\/metrics$/,
  "webhook's fields": /^webhook$/,
  'documented tables and example': /^SQL$/,
};

test.for(Object.keys(KINDS))('the %s of 0.1.0 still hold', (kind) => {
  const frozen = Object.entries(FROZEN).filter(([name]) => KINDS[kind].test(name));
  expect(frozen).not.toEqual([]);
  const lost = frozen.flatMap(([name, expected]) => {
    const found = new Set(facts.get(name));
    return expected.filter((fact) => !found.has(fact)).map((fact) => `${name} → ${fact}`);
  });
  expect(lost).toEqual([]);
});
