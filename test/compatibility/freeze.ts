// Prints the list of the build that TARE_BIN names. README.md has the command.
import { takeTour } from './tour.ts';

/** A field's bare path says nothing more where its type, or a field inside it, is listed too. */
function withoutImplied(facts: string[]) {
  const isImplied = (fact: string) =>
    facts.some((other) => [':', '.', '['].some((next) => other.startsWith(fact + next)));
  return facts.filter((fact) => !isImplied(fact));
}

const entries = [...(await takeTour())].map(([name, facts]) => [name, withoutImplied([...new Set(facts)]).sort()]);
console.log(JSON.stringify(Object.fromEntries(entries), null, 1));
