import { existsSync } from 'node:fs';
import { type ErrorCode, isMap, isNode, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import { type Layer, parseLayers } from './layers.ts';
import { settingsError } from './settings-error.ts';
import { readSettingsText } from './settings-text.ts';

// The parser's own messages quote the text, which may hold a secret.
const SYNTAX_HINTS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces, not tabs.',
  DUPLICATE_KEY: 'This key appears twice.',
  MULTIPLE_DOCS: 'Remove the `---` line: the file holds one document.',
  MISSING_CHAR: 'A closing quote or bracket, or a colon, is missing.',
};
const GENERAL_HINT =
  'Write `key: value`, check the indentation, and quote a value that has `: ` or starts with a symbol.';

function offsetOf(node: unknown, [key, ...rest]: readonly PropertyKey[]): number | undefined {
  if (isSeq(node) && typeof key === 'number') {
    const item = node.items[key];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  if (!isMap(node) || key === undefined) return undefined;
  const pair = node.items.find((item) => sameKey(item.key, key));
  return offsetOf(pair?.value, rest) ?? (isNode(pair?.key) ? pair.key.range?.[0] : undefined);
}

function sameKey(one: unknown, other: unknown): boolean {
  return String(one).toLowerCase() === String(other).toLowerCase();
}

/** Every plain value stays text until the schema says what it is, so `007` and `1e3` reach a password unchanged. */
export function parseYaml(text: string, placeOfLine: (line: number) => string): Layer {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    uniqueKeys: sameKey,
    lineCounter,
    logLevel: 'error',
  });
  const placeAt = (offset = 0) => placeOfLine(Math.max(1, lineCounter.linePos(offset).line));
  const invalid = (offset: number | undefined, hint = GENERAL_HINT) =>
    settingsError([`${placeAt(offset)}: This is not valid YAML. ${hint}`]);

  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw invalid(fault.pos[0], SYNTAX_HINTS[fault.code]);
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw invalid(alias.range?.[0], 'Quote a value that starts with `*`.');
    },
  });
  return { values: document.toJS(), placeOf: (path) => placeAt(offsetOf(document.contents, path)) };
}

// Text that was copied from a web page has no-break spaces where YAML needs plain ones.
function withPlainSpaces(text: string): string {
  return text.replace(/(?<=^|[:-])[ \u00a0]+/gm, (spaces) => ' '.repeat(spaces.length));
}

/** Starting on the defaults would drop every rule in a file that was only saved under a slightly wrong name. */
function refuseMisnamed(path: string): void {
  const misnamed = [path.replace(/\.yaml$/, '.yml'), `${path}.txt`].find((other) => existsSync(other));
  if (misnamed) throw settingsError([`${misnamed} is not read. Rename it to ${path}.`]);
}

export function fileLayer(path: string, { required }: { required: boolean }): Layer {
  const text = readSettingsText(path);
  if (text === undefined && required) {
    throw new WheelhouseError('invalid_argument', `There is no settings file at ${path}.`, {
      next: 'Check the path given by --config or WHEELHOUSE_CONFIG.',
    });
  }
  if (text === undefined) refuseMisnamed(path);
  const layer = parseYaml(withPlainSpaces(text ?? ''), (line) => `${path}, line ${line}`);
  if (layer.values !== null && (typeof layer.values !== 'object' || Array.isArray(layer.values))) {
    throw settingsError([`${path}, line 1: Settings are written as \`key: value\` lines.`]);
  }
  return layer;
}

/** Reads a YAML file that must exist, by the same rules and with the same messages as the hub's own. */
export function readSettingsFile<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  return parseLayers(schema, [fileLayer(path, { required: true })]);
}
