import { z } from 'zod';
import type { Capability, Role } from '../access.ts';

/** Who may call an endpoint. `person` shuts out tokens, whatever their role; a token needs a toolset with `capability`. */
export type Access = 'public' | { role: Role; person?: true; capability?: Capability };

export const ANY_PERSON = { role: 'viewer', person: true } as const;

/** One route, described once for the server, the dashboard, the OpenAPI document and the authorization tests. */
export interface Endpoint {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With `:name` for each parameter. */
  path: string;
  summary: string;
  access: Access;
  query?: z.ZodObject;
  /** JSON. A route without it may read the request's bytes itself. */
  body?: z.ZodType;
  /** JSON. A route without it makes its own response: bytes, a stream, a page or a redirect. */
  response?: z.ZodType;
}

export function defineEndpoint<const E extends Endpoint>(endpoint: E): E {
  return endpoint;
}

type ParamNames<Path extends string> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export type ParamsOf<E extends Endpoint> = Record<ParamNames<E['path']>, string>;
export type QueryOf<E extends Endpoint> = E extends { query: infer S extends z.ZodType } ? z.output<S> : undefined;
export type BodyOf<E extends Endpoint> = E extends { body: infer S extends z.ZodType } ? z.output<S> : undefined;
export type ResponseOf<E extends Endpoint> = E extends { response: infer S extends z.ZodType } ? z.output<S> : never;

export const pageQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(100),
  cursor: z.string().max(200).optional(),
});
export type PageQuery = z.output<typeof pageQuerySchema>;

export interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

export function pageSchema<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}

/** Makes a page from rows that were fetched with `limit + 1`. */
export function toPage<Item>(rows: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}

export const doneSchema = z.object({ ok: z.literal(true) });
