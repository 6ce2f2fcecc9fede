import type { PageToolInput } from '../../protocol/page-tool-input.ts';

const NUMBER = /^-?\d+(\.\d+)?$/;

function fitValue(value: unknown, schema: unknown): unknown {
  const { type, properties, items } = Object(schema);
  if (Array.isArray(value)) return value.map((item) => fitValue(item, items));
  if (typeof value === 'object' && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, fitValue(inner, properties?.[key])]));
  }
  if (typeof value !== 'string') return value;
  if ((type === 'number' || type === 'integer') && NUMBER.test(value)) return Number(value);
  return type === 'boolean' && /^(true|false)$/.test(value) ? value === 'true' : value;
}

/** A routine's values are all text, so text becomes a number or a boolean where the tool's schema asks for one. */
export const fitInput = (input: PageToolInput, schema: unknown) => fitValue(input, schema) as PageToolInput;

/** Chromium hands a script whatever it is given, and a tool that lacks an argument may act all the same. */
export function missingFrom(input: PageToolInput, schema: unknown): string[] {
  const { required } = Object(schema);
  return Array.isArray(required) ? required.map(String).filter((name) => !Object.hasOwn(input, name)) : [];
}
