import { nearest } from '../base/text.ts';
import type { Layer } from './layers.ts';
import { keysOf, type Outline, settingsOf } from './outline.ts';
import { settingsError } from './settings-error.ts';
import { parseYaml } from './settings-file.ts';
import { PREFIX, type Variable } from './variables.ts';

/** These variables locate the hub and its files; they are not settings. */
const LOCATORS = ['WHEELHOUSE_URL', 'WHEELHOUSE_TOKEN', 'WHEELHOUSE_SEAT', 'WHEELHOUSE_DATA_DIR', 'WHEELHOUSE_CONFIG'];

export function variableName(path: readonly string[]): string {
  return PREFIX + path.join('_').toUpperCase();
}

function isStructured(outline: Outline, value: string): boolean {
  if (outline.type === 'object') return true;
  // A bracket also opens an IPv6 address, as in `[::1]:3000`.
  const isList = /^\s*\[.*\]\s*$/s.test(value) && !/^\s*\[[\da-f]*:[\da-f]*:[\da-f:.]*\]/i.test(value);
  return outline.type === 'array' && (isList || keysOf(outline.items).size > 0);
}

export function variableLayers(variables: Variable[], outline: Outline): Layer[] {
  const settings = new Map(settingsOf(outline).map((setting) => [variableName(setting.path), setting]));
  const unknown = variables.filter(({ name }) => !settings.has(name) && !LOCATORS.includes(name));
  if (unknown.length > 0) {
    const names = [...settings.keys(), ...LOCATORS].map((name) => name.slice(PREFIX.length).toLowerCase());
    throw settingsError(
      unknown.map(({ name, place }) => {
        const key = name.slice(PREFIX.length).toLowerCase();
        const near = names.find((valid) => valid.endsWith(`_${key}`)) ?? nearest(key, names);
        return `${place}: ${name} is not a setting.${near ? ` Did you mean ${variableName([near])}?` : ''}`;
      }),
    );
  }
  return variables.flatMap(({ name, value, place }) => {
    const setting = settings.get(name);
    if (!setting) return [];
    const placeOf = () => `${place} (${name})`;
    const parsed = isStructured(setting.outline, value) ? parseYaml(value, placeOf).values : value;
    return { values: setting.path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), parsed), placeOf };
  });
}
