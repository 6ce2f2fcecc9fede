import { WheelhouseError } from '../base/errors.ts';
import { loadSettings } from '../config/load.ts';
import type { Endpoint, ParamsOf, ResponseOf } from '../protocol/api/endpoint.ts';
import { failureSchema, fromFailure } from '../protocol/failure.ts';
import { type RunningHub, runningHub } from '../store/data-folder.ts';
import type { CommonOptions } from './command.ts';
import { localHeaders } from './find-hub.ts';

export interface HubOptions extends CommonOptions {
  user?: string;
}

interface RequestParts<E extends Endpoint> {
  params?: ParamsOf<E>;
  query?: Record<string, string>;
  body?: unknown;
}

export interface HubClient {
  url: string;
  /** These make a request that of a person with the data folder's authority. They work on a WebSocket too. */
  headers: Record<string, string>;
  call<E extends Endpoint>(endpoint: E, parts?: RequestParts<E>): Promise<ResponseOf<E>>;
}

function clientOf(hub: RunningHub, user: string | undefined): HubClient {
  const headers = localHeaders(hub, user);
  return {
    url: hub.url,
    headers,
    async call(endpoint, { params, query, body } = {}) {
      const values: Record<string, string> = params ?? {};
      const path = endpoint.path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(values[name] ?? ''));
      const response = await fetch(`${hub.url}${path}?${new URLSearchParams(query)}`, {
        method: endpoint.method,
        headers: { ...headers, 'content-type': 'application/json' },
        body: body === undefined ? undefined : JSON.stringify(body),
      }).catch((cause) => {
        throw new WheelhouseError('unavailable', `The hub at ${hub.url} does not answer.`, {
          next: 'Read its log.',
          cause,
        });
      });
      const reply = await response.json();
      if (response.ok) return reply;
      const failure = failureSchema.parse(reply);
      // The hub's own advice is for an agent.
      if (reply.error === 'BrowserNotFound') failure.next_step = 'List them with `wheelhouse browser list --all`.';
      throw fromFailure(failure);
    },
  };
}

/** The hub that runs on the data folder. */
export function hubClient(options: HubOptions): HubClient {
  const { data_dir: dataDir } = loadSettings(options);
  const hub = runningHub(dataDir);
  if (hub) return clientOf(hub, options.user);
  throw new WheelhouseError('unavailable', `No hub is running on the data folder ${dataDir}.`, {
    next: 'Start one with `wheelhouse serve`, or name its folder with --data-dir.',
  });
}

/** Browsers outlive their hub, so where none runs, one is started for as long as `work` takes. */
export async function withAnyHub<T>(options: HubOptions, work: (hub: HubClient) => Promise<T>): Promise<T> {
  const settings = loadSettings(options);
  if (runningHub(settings.data_dir)) return work(hubClient(options));
  const [{ startHub }, { createLogger }] = await Promise.all([import('../hub.ts'), import('../base/logger.ts')]);
  const browser = { ...settings.browser, warm_spares: 0 };
  const hub = await startHub({ ...settings, host: '127.0.0.1', port: 0, browser }, createLogger('error'));
  try {
    return await work(hubClient(options));
  } finally {
    await hub.close({ sleep: false });
  }
}
