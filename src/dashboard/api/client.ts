import type { z } from 'zod';
import type { Endpoint, ParamsOf, ResponseOf } from '../../protocol/api/endpoint.ts';
import { failureSchema } from '../../protocol/failure.ts';
import { SIGNATURE_PARAMETER } from '../../protocol/session-key.ts';
import { ApiError, fieldError, toApiError } from './errors.ts';
import { sessionKeyHeader, signatureOf } from './session-key.ts';

type Params<E extends Endpoint> = keyof ParamsOf<E> extends never ? unknown : { params: ParamsOf<E> };
type Query<E extends Endpoint> = E extends { query: infer S extends z.ZodType }
  ? { query?: Partial<z.output<S>> }
  : unknown;
type Body<E extends Endpoint> = E extends { body: infer S extends z.ZodType } ? { body: z.input<S> } : unknown;

/** What an endpoint needs: the `params` of its path, its `query` and its JSON `body`. */
export type Input<E extends Endpoint> = Params<E> & Query<E> & Body<E>;

interface AnyInput {
  params?: Record<string, string>;
  query?: Record<string, unknown>;
  body?: unknown;
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

const pathOf = ({ path }: Endpoint, { params = {} }: AnyInput) =>
  path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));

function withQuery(path: string, query: AnyInput['query'] = {}): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== '') search.set(name, String(value));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

/** A signed address, for what can send no header: a picture, a download, an event stream or a WebSocket. */
export function urlOf<E extends Endpoint>(endpoint: E, input: Params<E> & Query<E>): string {
  const path = pathOf(endpoint, input as AnyInput);
  return withQuery(path, { ...(input as AnyInput).query, [SIGNATURE_PARAMETER]: signatureOf(path) });
}

const unreachable = () =>
  new ApiError('unavailable', 'The hub does not answer.', 'Check that it is running, then try again.', {
    no_answer: true,
  });

async function send(endpoint: Endpoint, input: AnyInput, init: RequestInit): Promise<Response> {
  // A browser would read these as steps in the path, and so call another route.
  const [unusable] = Object.entries(input.params ?? {}).find(([, value]) => /^\.{0,2}$/.test(value)) ?? [];
  if (unusable) throw fieldError(unusable, 'Enter a name that has a letter or a digit.');
  const url = withQuery(pathOf(endpoint, input), input.query);
  const headers = { ...init.headers, ...sessionKeyHeader() };
  const response = await fetch(url, { ...init, method: endpoint.method, headers }).catch((error) => {
    throw init.signal?.aborted ? error : unreachable();
  });
  if (response.ok) return response;
  const failure = failureSchema.safeParse(await response.json().catch(() => undefined)).data;
  if (failure) throw toApiError(failure);
  // Not the hub's own answer, so a proxy in front of it gave it.
  throw response.status >= 502 ? unreachable() : new ApiError('internal', `The answer was HTTP ${response.status}.`);
}

export async function call<E extends Endpoint>(
  endpoint: E,
  input: Input<E>,
  signal?: AbortSignal,
): Promise<ResponseOf<E>> {
  const { body } = input as AnyInput;
  const json =
    body === undefined ? {} : { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  const response = await send(endpoint, input as AnyInput, { signal, ...json });
  return response.json();
}

/** For an endpoint that reads the request's bytes. */
export async function upload<E extends Endpoint>(
  endpoint: E,
  input: Params<E> & Query<E>,
  file: Blob,
): Promise<ResponseOf<E>> {
  const response = await send(endpoint, input as AnyInput, { body: file });
  return response.json();
}
