import type { z } from 'zod';
import { nearest } from '../base/text.ts';
import { childOf, keysOf, type Outline, outlineOf, settingsOf } from './outline.ts';
import { settingsError } from './settings-error.ts';

type Path = readonly PropertyKey[];

/** Values from one source. Messages about them say where they are and never what they are, which may be secret. */
export interface Layer {
  values: unknown;
  /** Such as `wheelhouse.yaml, line 4`. */
  placeOf(path: Path): string;
}

function isSection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Drops empty values, and normalizes the spelling of keys and scalars to what the schema expects. */
function tidy(value: unknown, outline: Outline | undefined, isListItem = false): unknown {
  if (Array.isArray(value)) {
    return value.map((item) => tidy(item, outline?.items, true)).filter((item) => item !== undefined);
  }
  if (isSection(value)) {
    const known = keysOf(outline);
    const entries = Object.entries(value).map(([written, item]) => {
      const key = known.has(written.toLowerCase()) ? written.toLowerCase() : written;
      const child = childOf(outline, key);
      // A misspelt key is reported even when it has no value.
      if (!child) return [key, item];
      // A rule that lost an empty condition would match more than was meant, so the schema gets to refuse it.
      return [key, tidy(item, child) ?? (isListItem && known.has(key) ? null : undefined)];
    });
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  if (typeof value !== 'string') return value ?? undefined;
  const word = value.trim().toLowerCase();
  if (word === '') return undefined;
  if (outline?.type === 'boolean' && ['true', 'false'].includes(word)) return word === 'true';
  const numeric = outline?.type === 'number' || outline?.type === 'integer';
  return numeric && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : value;
}

function merge(below: unknown, above: unknown): unknown {
  if (!isSection(below) || !isSection(above)) return above ?? below;
  const merged = new Map(Object.entries(below));
  for (const [key, value] of Object.entries(above)) merged.set(key, merge(merged.get(key), value) ?? null);
  return Object.fromEntries(merged);
}

function depthReached(value: unknown, [key, ...rest]: Path): number {
  if (key === undefined || typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return 0;
  return 1 + depthReached(Reflect.get(value, key), rest);
}

function nameOf(path: Path): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('');
}

function describeUnknown(root: Outline, section: Path, written: string): string {
  // `password:hunter2`, with its space forgotten, parses as one key. Show only the part before the colon.
  const key = /^[\w.-]{0,60}/.exec(written)?.[0] ?? '';
  const siblings = [...keysOf(section.reduce<Outline | undefined>(childOf, root)).keys()];
  const elsewhere = settingsOf(root).find(({ path }) => [path.at(-1), path.join('.')].includes(key.toLowerCase()));
  const near = nearest(key, siblings);
  const start = `${nameOf([...section, key])}${key === written ? '' : '…'} is not a setting.`;
  if (written[key.length] === ':') return `${start} Put a space after the colon.`;
  if (elsewhere) {
    const parent = elsewhere.path.slice(0, -1).join('.');
    const home = parent ? `indented under \`${parent}:\`` : 'not indented';
    return `${start} Did you mean ${elsewhere.path.join('.')}? It is written ${home}.`;
  }
  return near ? `${start} Did you mean ${nameOf([...section, near])}?` : `${start} Valid here: ${siblings.join(', ')}.`;
}

const plainMessage: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_value') return `Use one of ${issue.values.join(', ')}`;
  if (issue.code === 'too_small' && issue.origin === 'number') return `Use at least ${issue.minimum}`;
  if (issue.code === 'too_big' && issue.origin === 'number') return `Use at most ${issue.maximum}`;
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return 'A value is needed';
  if (issue.input === null) return 'It is empty. Give a value, in quotes if it starts with #, or remove the key';
  if (issue.expected === 'array') return 'Use a list';
  if (issue.expected === 'string') return 'Use one piece of text, in quotes if it has a colon or brackets';
  return ['object', 'record'].includes(issue.expected) ? 'Use `key: value` lines, indented below it' : undefined;
};

/** Word processors and chat programs curl quotes. To YAML and to a shell, those are part of the value. */
function curlyQuoted(value: unknown, path: Path = []): Path[] {
  if (typeof value === 'string') return /^\s*[“”„‘’‚«»]/.test(value) ? [path] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => curlyQuoted(item, [...path, index]));
  return isSection(value) ? Object.entries(value).flatMap(([key, item]) => curlyQuoted(item, [...path, key])) : [];
}

/** Parses the layers as one, later ones beating earlier ones, and reports every problem at once. */
export function parseLayers<Schema extends z.ZodType>(schema: Schema, sources: Layer[]): z.output<Schema> {
  const outline = outlineOf(schema);
  const layers = sources.map((layer) => ({ ...layer, values: tidy(layer.values, outline) }));
  const values = layers.map((layer) => layer.values).reduce(merge, {});
  const placeOf = (path: Path) =>
    layers
      .reduce((best, layer) => (depthReached(layer.values, path) >= depthReached(best.values, path) ? layer : best))
      .placeOf(path);

  const curly = curlyQuoted(values).map(
    (path) => `${placeOf(path)}: ${nameOf(path)} is in curly quotes. Type straight ones ("), or none.`,
  );
  if (curly.length > 0) throw settingsError(curly);

  const result = schema.safeParse(values, { error: plainMessage });
  if (result.success) return result.data;
  throw settingsError(
    result.error.issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `${placeOf([...issue.path, key])}: ${describeUnknown(outline, issue.path, key)}`)
        : `${placeOf(issue.path)}: ${nameOf(issue.path)} is wrong. ${issue.message.replace(/\.?$/, '.')}`,
    ),
  );
}
