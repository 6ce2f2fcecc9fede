import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { backoffMs, pause } from '../../base/waiting.ts';
import type { Settings } from '../../config/settings.ts';
import { hostAndPort } from '../../protocol/address-rule.ts';

interface RequestOptions {
  body?: unknown;
  accept?: string;
  /** An error status, such as 404, for which the result is undefined and nothing is thrown. */
  ignoreStatus?: number;
  timeoutMs?: number;
}

interface Reply {
  status: number;
  body: string;
  /** The Retry-After header, in seconds. */
  retryAfter: string | undefined;
}

const TIMEOUT_MS = 20_000;
// A reconcile pass asks about many browsers at once.
const MAX_CONNECTIONS = 32;

export type Api = ReturnType<typeof createApi>;

/** The Status object of a refusal. A proxy, and the server's own rate limiter, answer in plain text. */
function statusIn(body: string): { message: string; reason?: string } {
  try {
    const { message, reason } = JSON.parse(body);
    return { message: String(message), reason };
  } catch {
    return { message: shorten(body.trim(), 300) };
  }
}

/** Whether the server did nothing, and asks for the request again. */
function isRetryable(method: string, { status, body, retryAfter }: Reply): boolean {
  if (status === 429 || (status === 503 && retryAfter !== undefined)) return true;
  // Creations race to update a ResourceQuota, and the losers get a Conflict. A name that is taken is AlreadyExists.
  return status === 409 && method === 'POST' && statusIn(body).reason === 'Conflict';
}

function refusalOf({ status, body }: Reply): WheelhouseError {
  const { message } = statusIn(body);
  let next = "Run `wheelhouse doctor` in a hub's pod.";
  if (status === 429) next = 'It is overloaded. Try again shortly.';
  if (/exceeded quota/.test(message)) next = "Stop a browser, or have an admin raise the namespace's ResourceQuota.";
  return new WheelhouseError('unavailable', `The Kubernetes API server refused: ${message}`, { next });
}

/** The few REST calls that the runtime makes, as a service account. A client library would outweigh the hub. */
export function createApi({ api_url, credentials_folder }: Settings['kubernetes']) {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const url = api_url ?? (host && `https://${hostAndPort(host, Number(port ?? 443))}`);
  const agent = new Agent({ keepAlive: true, maxSockets: MAX_CONNECTIONS, timeout: 30_000 });
  // Read each time, since the kubelet replaces the token before it expires.
  const read = (name: string) => readFileSync(join(credentials_folder, name), 'utf8').trim();

  async function exchange(method: string, path: string, options: RequestOptions): Promise<Reply> {
    if (!url) throw new Error('This is no pod, and kubernetes.api_url is not set.');
    const { body, accept = 'application/json, */*', timeoutMs = TIMEOUT_MS } = options;
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${read('token')}`,
      accept,
      'content-type': 'application/json',
      // Node gives the body of a DELETE no length by itself.
      'content-length': Buffer.byteLength(payload),
    };
    const signal = AbortSignal.timeout(timeoutMs);
    const sent = request(new URL(path, url), { method, headers, agent, ca: read('ca.crt'), signal });
    // A later failure also ends the response, which reports it.
    sent.on('error', () => undefined).end(payload);
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    return {
      status: response.statusCode ?? 0,
      body: await text(response),
      retryAfter: response.headers['retry-after'],
    };
  }

  async function send(method: string, path: string, options: RequestOptions = {}): Promise<string | undefined> {
    const giveUpAt = Date.now() + (options.timeoutMs ?? TIMEOUT_MS);
    for (let tries = 1; ; tries += 1) {
      const reply = await exchange(method, path, options).catch((cause) => {
        throw new WheelhouseError('unavailable', `The Kubernetes API server cannot be reached: ${messageOf(cause)}`, {
          next: 'Check kubernetes.api_url and kubernetes.credentials_folder, or try again.',
          cause,
        });
      });
      if (reply.status < 300) return reply.body;
      if (reply.status === options.ignoreStatus) return undefined;
      // The random part keeps requests that collided from colliding again.
      const waitMs = (Number(reply.retryAfter) || 0) * 1000 + Math.random() * backoffMs(tries, 100, 2000);
      if (!isRetryable(method, reply) || Date.now() + waitMs > giveUpAt) throw refusalOf(reply);
      await pause(waitMs);
    }
  }

  return {
    url,
    send,
    async json<T>(method: string, path: string, options?: RequestOptions): Promise<T | undefined> {
      const reply = await send(method, path, options);
      return reply === undefined ? undefined : JSON.parse(reply);
    },
    close: () => agent.destroy(),
  };
}
