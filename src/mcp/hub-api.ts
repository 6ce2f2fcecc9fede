// The hub's API from a client's machine. It uses node:http, because loading `fetch` takes longer than most calls do.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';

export interface HubAddress {
  url: string;
  headers: Record<string, string>;
}

interface RequestParts {
  query?: Record<string, string | undefined>;
  json?: unknown;
  bytes?: Readable;
}

export const cutOff = () =>
  new WheelhouseError('outcome_unknown', 'The connection to the hub broke during the call.', {
    next: 'Check what happened before you repeat it. Browsers carry on while a hub restarts.',
  });

export function connectionFailure(url: URL, error: unknown): WheelhouseError {
  const code = systemCodeOf(error) ?? '';
  if (/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test(code)) return cutOff();
  const isCertificate = /CERT|SIGNATURE/.test(code);
  return new WheelhouseError('unavailable', `The hub at ${url.origin} cannot be reached (${code}).`, {
    next: isCertificate
      ? "If its certificate is from a private authority, name that authority's file in NODE_EXTRA_CA_CERTS."
      : 'Check that it runs, and check WHEELHOUSE_URL.',
  });
}

async function bodyOf(response: IncomingMessage): Promise<unknown> {
  const body = await text(response).catch(() => Promise.reject(cutOff()));
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** A proxy's 502 or 504 does not say whether the hub got the call. */
function notTheHub(url: URL, { statusCode }: IncomingMessage, method: string): WheelhouseError {
  const message = `${url.origin} answered with status ${statusCode}, and not as a hub does.`;
  const mayHaveRun = method !== 'GET' && (statusCode === 502 || statusCode === 504);
  return mayHaveRun
    ? new WheelhouseError('outcome_unknown', message, { next: cutOff().next })
    : new WheelhouseError('unavailable', message, { next: 'Check that the hub runs, and check WHEELHOUSE_URL.' });
}

/** The error in a response that is no success. */
export async function failureOf(url: URL, response: IncomingMessage, method: string): Promise<WheelhouseError> {
  const body = await bodyOf(response);
  const { failureSchema, fromFailure } = await import('../protocol/failure.ts');
  const failure = failureSchema.safeParse(body).data;
  return failure
    ? fromFailure(failure).withDetails({ ...Object(body).context, error: Object(body).error })
    : notTheHub(url, response, method);
}

export function urlAt(hub: HubAddress, path: string, query: RequestParts['query'] = {}): URL {
  const base = new URL(hub.url);
  const url = new URL(base.pathname.replace(/(\/mcp)?\/*$/, '') + path, base);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
  return url;
}

export type HubApi = ReturnType<typeof hubApi>;

export function hubApi(hub: HubAddress) {
  const base = new URL(hub.url);

  /** Resolves with a successful response, and throws the hub's error for any other. */
  async function send(method: string, path: string, { query, json, bytes }: RequestParts = {}) {
    const url = urlAt(hub, path, query);
    const { request } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
    const headers = { ...hub.headers, 'content-type': bytes ? 'application/octet-stream' : 'application/json' };
    // With no agent, no idle connection keeps the process alive.
    const sent = request(url, { method, headers, agent: false }).on('error', () => {});
    if (bytes) bytes.on('error', (error) => sent.destroy(error)).pipe(sent);
    else sent.end(json === undefined ? undefined : JSON.stringify(json));
    const [response]: IncomingMessage[] = await once(sent, 'response').catch((error) => {
      throw connectionFailure(url, error);
    });
    if (!response) throw cutOff();
    if (response.statusCode === 200 || response.statusCode === 201) return response;
    throw await failureOf(url, response, method).finally(() => sent.destroy());
  }

  return {
    send,
    async json<Reply>(method: string, path: string, parts?: RequestParts): Promise<Reply> {
      const response = await send(method, path, parts);
      const body = await bodyOf(response);
      if (body === undefined) throw notTheHub(base, response, method);
      return body as Reply;
    },
  };
}
