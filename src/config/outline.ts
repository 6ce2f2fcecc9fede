import { z } from 'zod';

/** What a schema accepts, as the part of JSON Schema that loading and the reference need. */
export interface Outline {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  properties?: Record<string, Outline>;
  additionalProperties?: Outline | boolean;
  items?: Outline;
  anyOf?: Outline[];
  oneOf?: Outline[];
}

export interface Setting {
  path: string[];
  outline: Outline;
}

export function outlineOf(schema: z.ZodType): Outline {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Outline;
}

/** The fixed keys of a section, over all its alternatives. */
export function keysOf(outline: Outline | undefined): Map<string, Outline> {
  const alternatives = outline?.anyOf ?? outline?.oneOf ?? [];
  return new Map([...alternatives.flatMap((one) => [...keysOf(one)]), ...Object.entries(outline?.properties ?? {})]);
}

export function childOf(outline: Outline | undefined, key: PropertyKey): Outline | undefined {
  if (typeof key === 'number') return outline?.items;
  const named = outline?.additionalProperties;
  return keysOf(outline).get(String(key)) ?? (typeof named === 'object' ? named : undefined);
}

/** Every setting with a fixed name. A list, or a section whose keys the user chooses, counts as one. */
export function settingsOf(outline: Outline, path: string[] = []): Setting[] {
  const keys = [...keysOf(outline)];
  if (keys.length === 0) return [{ path, outline }];
  return keys.flatMap(([key, child]) => settingsOf(child, [...path, key]));
}
