// Anyone may post a workload, so reading its YAML must take no more work than its size warrants.
import { type Document, isAlias, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { InputError } from '../errors.ts';
import { formatNumber } from '../units.ts';

/** The library looks each of them up among all the others. */
const MAX_ANCHORS_AND_ALIASES = 2000;
/** More than a file within the size limit can spell out, so only aliases reach it. */
const MAX_VALUES = 200_000;

const SYNTAX_ADVICE: Record<string, string> = {
  MULTIPLE_DOCS: 'a second workload starts here. Put each in a file of its own.',
  TAB_AS_INDENT: 'YAML does not allow a tab as indentation. Use spaces.',
  MULTILINE_IMPLICIT_KEY: 'this line is not "key: value". Add the colon, or start a title or note with #.',
  RESOURCE_EXHAUSTION: 'this is nested too deeply.',
};

export interface ParsedYaml {
  document: Document;
  /** Names the file and the line of an offset, for the start of a message. */
  place: (offset: number) => string;
}

export function parseYaml(text: string, source: string): ParsedYaml {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    logLevel: 'error',
    // The library's own check compares each key with all before it, and so does its !!omap.
    uniqueKeys: false,
    resolveKnownTags: false,
  });
  const place = (offset: number): string => `${source}, line ${lineCounter.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax) {
    const advice = SYNTAX_ADVICE[syntax.code] ?? `${syntax.message}. Check the indentation, colons and brackets here.`;
    throw new InputError(`${place(syntax.pos[0])}: ${advice}`);
  }
  refuseRepeatedKeys({ document, place });
  refuseManyAliases({ document, place });
  return { document, place };
}

function refuseRepeatedKeys({ document, place }: ParsedYaml): void {
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value))
          throw new InputError(`${place(key.range?.[0] ?? 0)}: this key is given twice. Keep one.`);
        seen.add(key.value);
      }
    },
  });
}

function refuseManyAliases({ document, place }: ParsedYaml): void {
  let count = 0;
  visit(document, {
    Node(_key, node) {
      if (isAlias(node) || node.anchor) count++;
      if (count <= MAX_ANCHORS_AND_ALIASES) return;
      const limit = formatNumber(MAX_ANCHORS_AND_ALIASES);
      throw new InputError(`${place(node.range?.[0] ?? 0)}: the limit is ${limit} anchors and aliases.`);
    },
  });
}

/** Refuses aliases of aliases that stand for billions of values. The library's own limit misses those of empty lists. */
export function plainValueOf(document: Document): unknown {
  const root: unknown = document.toJS();
  const values = [root];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const child of Object.values(value)) values.push(child);
    if (values.length > MAX_VALUES)
      throw new InputError(`its aliases stand for over ${formatNumber(MAX_VALUES)} values.`);
  }
  return root;
}
