import { fc } from './seeded.ts';

/** What parsers, databases, paths, headers, patterns and lookups by name each tend to trip on. */
const AWKWARD_TEXT = [
  ...['', ' ', '\0', 'a\0b', '\n', 'a\r\nb', '\t', '\x1b[0m', '\ud800', 'a\udc00', '\u202e', '\ufeff', '漢😀', 'İß'],
  ...['__proto__', 'constructor', 'toString', 'null', 'undefined', 'NaN', '-1', '1e999', '9'.repeat(30)],
  ...['.', '..', '../a', '/', '\\', '%', '%zz', '%00', '"', "'", '`', '$&', '*', '**', '?', '(', '[', '{', '{a,', '+'],
  ...['{{', '{{secret:}}', '<b>', '>>', '--', ':', '=', ';', ',', '#', 'a'.repeat(300), 'é'.repeat(1500)],
];
const AWKWARD_NUMBERS = [0, 1, -1, 0.5, 1e-9, 255, 65_536, 2 ** 31, 2 ** 32, 2 ** 53 - 1, -(2 ** 53 - 1), 1e39, 1e308];

export const oddText = fc.oneof(
  { arbitrary: fc.constantFrom(...AWKWARD_TEXT), weight: 4 },
  fc.array(fc.constantFrom(...AWKWARD_TEXT), { minLength: 2, maxLength: 3 }).map((parts) => parts.join('')),
  fc.string(),
  fc.string({ unit: 'binary' }),
);

/** Values that mean something where they go, or as often any text. */
export const orOdd = (...meaningful) => fc.oneof(fc.constantFrom(...meaningful), oddText);

function number({ type, multipleOf, minimum, exclusiveMinimum, maximum = Number.MAX_VALUE }) {
  const least = minimum ?? exclusiveMinimum ?? -Number.MAX_VALUE;
  const fits = (value) =>
    value >= least &&
    value <= maximum &&
    value !== exclusiveMinimum &&
    (Number.isInteger(value) || (type === 'number' && !multipleOf));
  const near = [1, 2, 3, 10, 100].map((step) => Math.max(least, 0) + step);
  return fc.constantFrom(...[...near, least, maximum, ...AWKWARD_NUMBERS].filter(fits));
}

function text({ minLength = 0, maxLength = Number.POSITIVE_INFINITY }) {
  return oddText.map((value) => value.padEnd(minLength, 'a').slice(0, maxLength));
}

/**
 * Values of the types and within the bounds that a JSON Schema gives; a `pattern` is not followed. `byName` has the
 * generator for each property that must name something real, or must stay within what the test has made.
 */
export function fitting(schema, byName = {}) {
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) return fc.oneof(...alternatives.map((one) => fitting(one, byName)));
  if ('const' in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.type === 'string') return text(schema);
  if (schema.type === 'number' || schema.type === 'integer') return number(schema);
  if (schema.type === 'boolean') return fc.boolean();
  if (schema.type === 'null') return fc.constant(null);
  if (schema.type === 'array') {
    const { minItems: minLength = 0, maxItems = 3 } = schema;
    return fc.array(fitting(schema.items ?? {}, byName), { minLength, maxLength: Math.min(maxItems, minLength + 3) });
  }
  if (schema.type !== 'object') return fc.oneof(oddText, fc.jsonValue({ maxDepth: 2 }));
  if (!schema.properties) {
    return fc.dictionary(oddText, fitting(schema.additionalProperties ?? {}), { maxKeys: 2, noNullPrototype: true });
  }
  const fields = Object.entries(schema.properties).map(([name, field]) => [
    name,
    (Object.hasOwn(byName, name) && !field.enum && byName[name]) || fitting(field, byName),
  ]);
  const required = fields.filter(([name]) => schema.required?.includes(name));
  const optional = fields.filter((field) => !required.includes(field));
  // With many at once, one of them would nearly always be refused and hide the rest.
  return fc
    .subarray(optional, { maxLength: Math.min(optional.length, 3) })
    .chain((chosen) => fc.record(Object.fromEntries([...required, ...chosen]), { noNullPrototype: true }));
}

// No text here is an address, so that spoiling a call cannot aim it anywhere.
const WRONG = [undefined, null, true, -1, 0.5, 1e308, '', 'not a value', ' '.repeat(5000), [], [null], {}, { a: {} }];

function placesIn(value) {
  if (typeof value !== 'object' || value === null) return [[]];
  const below = Object.entries(value).flatMap(([key, child]) => placesIn(child).map((path) => [key, ...path]));
  return [[], ...below, ...(Array.isArray(value) ? [] : [['unheard_of'], ['__proto__']])];
}

function replaced(value, [key, ...rest], other) {
  if (key === undefined) return other;
  if (Array.isArray(value)) return value.with(Number(key), replaced(value[key], rest, other));
  return { ...value, [key]: replaced(value[key], rest, other) };
}

/** The same values, each with one part missing, added or of another type. */
export const spoiled = (values) =>
  fc.tuple(values, fc.noBias(fc.nat()), fc.constantFrom(...WRONG)).map(([value, at, wrong]) => {
    const places = placesIn(value);
    return replaced(value, places[at % places.length], wrong) ?? null;
  });

export const fittingOrSpoiled = (values) => fc.oneof({ arbitrary: values, weight: 3 }, spoiled(values));

/** The same bytes, with a few changed and some added. */
export const damaged = (buffers) =>
  fc
    .tuple(buffers, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }), fc.uint8Array())
    .map(([whole, changes, tail]) => {
      const bytes = Buffer.concat([whole, tail]);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      return bytes;
    });
