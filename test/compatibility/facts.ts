// A fact is one line that a script may rely on, such as "items[].usableBytes: number". A release may add facts only.

/** The path of every field, and its type unless it is null. */
export function fieldsOf(value: unknown, path = ''): string[] {
  if (value === null) return [path];
  if (Array.isArray(value)) return [path, `${path}: array`, ...value.flatMap((item) => fieldsOf(item, `${path}[]`))];
  if (typeof value !== 'object') return [path, `${path}: ${typeof value}`];
  return [path, ...Object.entries(value).flatMap(([key, field]) => fieldsOf(field, `${path}.${key}`))];
}

/** The fields of JSON or of JSON lines, or else the columns of CSV. */
export function factsOfAnswer(text: string, format: 'json' | 'jsonl' | 'csv') {
  if (format === 'json') return fieldsOf(JSON.parse(text));
  const lines = text.trim().split(/\r?\n/);
  if (format === 'jsonl') return lines.flatMap((line) => fieldsOf(JSON.parse(line)));
  return lines[0].split(',').map((column) => `column ${column}`);
}

export function subcommandsIn(help: string) {
  const [, list = ''] = help.split('\nCommands:\n');
  return [...list.matchAll(/^ {2}([a-z]+)\b/gm)].map(([, name]) => name).filter((name) => name !== 'help');
}

/** Each flag, whether it takes a value, its choices and its variable. */
export function factsOfHelp(help: string) {
  const [own] = help.split('\nGlobal Options:');
  const entries = own.split(/\n(?= {2}\S|\S)/).map((entry) => entry.replace(/\s+/g, ' ').trim());
  const flags = entries.flatMap((entry) => {
    const [, short, flag, value] = /^(-\w, )?(--[\w-]+)( [<[])?/.exec(entry) ?? [];
    if (!flag) return [];
    const choices = /choices: ((?:"[^"]+",? ?)+)/.exec(entry)?.[1].match(/"[^"]+"/g) ?? [];
    const variables = entry.match(/\bTARE_\w+/g) ?? [];
    const details = [...(short ? [short.slice(0, 2)] : []), ...choices, ...variables];
    return [value ? `${flag} VALUE` : flag, ...details.map((detail) => `${flag} ${detail}`)];
  });
  return [...flags, ...subcommandsIn(help).map((name) => `command ${name}`)];
}

function fieldsOfSchema(schema, path: string, components): string[] {
  const fields = (inner, step = '') => (inner ? fieldsOfSchema(inner, path + step, components) : []);
  if (schema.$ref) return fields(components[schema.$ref.split('/').at(-1)]);
  const types = [schema.type ?? []].flat().filter((type) => type !== 'null');
  return [
    ...types.map((type) => `${path}: ${type}`),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap((member) => fields(member)),
    ...fields(schema.items, '[]'),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, field]) => fields(field, `.${key}`)),
  ];
}

/** For each operation: its parameters, the bodies that it takes, and its statuses and answers. */
export function factsOfOpenApi({ paths, components }): [string, string[]][] {
  const factsOfResponse = ([status, { content = {} }]) => [
    ...Object.keys(content).map((type) => `${status} ${type}`),
    ...fieldsOfSchema(content['application/json']?.schema ?? {}, `${status} `, components.schemas),
  ];
  const factsOfOperation = ({ parameters = [], requestBody, responses }) => [
    ...parameters.map((parameter) => `${parameter.in} ${parameter.name}`),
    ...Object.keys(requestBody?.content ?? {}).map((type) => `body ${type}`),
    ...Object.entries(responses).flatMap(factsOfResponse),
  ];
  return Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => [`${method} ${path}`, factsOfOperation(operation)]),
  );
}

/** Each metric's type, and each label of its samples. */
export function factsOfMetrics(text: string) {
  return text.split('\n').flatMap((line) => {
    if (line.startsWith('# TYPE ')) return [line.slice('# TYPE '.length)];
    const [name] = /^\w+/.exec(line) ?? [];
    return name ? [name, ...[...line.matchAll(/[{,](\w+)="/g)].map(([, label]) => `${name}{${label}}`)] : [];
  });
}
