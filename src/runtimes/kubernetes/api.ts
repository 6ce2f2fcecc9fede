import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { Settings } from '../../config/settings.ts';
import { hostAndPort } from '../../protocol/address-rule.ts';

interface RequestOptions {
  body?: unknown;
  accept?: string;
  /** A status that is no fault, such as 404. The result is then undefined. */
  unless?: number;
  timeoutMs?: number;
}

const TIMEOUT_MS = 20_000;
// A reconcile pass asks about many browsers at once.
const MAX_CONNECTIONS = 32;

export type Api = ReturnType<typeof createApi>;

function messageIn(body: string): string {
  try {
    return String(JSON.parse(body).message);
  } catch {
    return shorten(body, 300);
  }
}

/** The few REST calls that the runtime makes, as a service account. A client library would outweigh the hub. */
export function createApi({ api_url, credentials_folder }: Settings['kubernetes']) {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const url = api_url ?? (host && `https://${hostAndPort(host, Number(port ?? 443))}`);
  const agent = new Agent({ keepAlive: true, maxSockets: MAX_CONNECTIONS, timeout: 30_000 });
  // Read each time, since the kubelet replaces the token before it expires.
  const read = (name: string) => readFileSync(join(credentials_folder, name), 'utf8').trim();

  async function exchange(method: string, path: string, options: RequestOptions) {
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
    return { status: response.statusCode ?? 0, reply: await text(response) };
  }

  async function send(method: string, path: string, options: RequestOptions = {}): Promise<string | undefined> {
    const { status, reply } = await exchange(method, path, options).catch((cause) => {
      throw new WheelhouseError('unavailable', `The Kubernetes API server cannot be reached: ${messageOf(cause)}`, {
        next: 'Check kubernetes.api_url and kubernetes.credentials_folder, or try again.',
        cause,
      });
    });
    if (status < 300) return reply;
    if (status === options.unless) return undefined;
    throw new WheelhouseError('unavailable', `The Kubernetes API server refused: ${messageIn(reply)}`, {
      next: "Run `wheelhouse doctor` in a hub's pod.",
    });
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
