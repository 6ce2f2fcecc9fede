/** What a page tool is given: a JSON object. */
export type PageToolInput = Record<string, unknown>;

/** Stands in a step's input where a password was. */
export const PASSWORD_MARK = '•••';

export const MAX_INPUT_LEVELS = 20;

type Change = (value: string | number | boolean, key: string) => unknown;

function mapValue(value: unknown, key: string, change: Change): unknown {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return change(value, key);
  if (Array.isArray(value)) return value.map((item) => mapValue(item, key, change));
  return typeof value === 'object' && value !== null ? mapInput(value as PageToolInput, change) : value;
}

/** A copy, with `change` applied to each text, number and boolean. `key` is the name of the nearest property. */
export const mapInput = (input: PageToolInput, change: Change): PageToolInput =>
  Object.fromEntries(Object.entries(input).map(([key, value]) => [key, mapValue(value, key, change)]));

/** Checked before anything walks the input by recursion. */
export const isNestedWithin = (value: unknown, levels: number): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (levels > 0 && Object.values(value).every((inner) => isNestedWithin(inner, levels - 1)));
