import type { z } from 'zod';
import type { Masker } from '../masking.ts';

type Holder = Record<PropertyKey, unknown>;

const holderAt = (data: unknown, path: PropertyKey[]) =>
  path.reduce((outer, key) => outer[key] as Holder, data as Holder);

/**
 * Masks data that the hub will parse, and leaves the schema's own literals alone: a secret such as "clicked" must not
 * break an enum.
 */
export function maskResult<T>(masker: Masker, schema: z.ZodType, data: T): T {
  const masked = masker.maskData(data);
  if (masked === data) return data;
  for (const { code, path } of schema.safeParse(masked).error?.issues ?? []) {
    const key = path.at(-1);
    if ((code !== 'invalid_value' && !(code === 'invalid_union' && key === 'kind')) || key === undefined) continue;
    holderAt(masked, path.slice(0, -1))[key] = holderAt(data, path.slice(0, -1))[key];
  }
  return masked;
}
