import type { Readable } from 'node:stream';
import { WheelhouseError } from '../base/errors.ts';
import { loadSettings } from '../config/load.ts';
import { type HubAddress, hubApi } from '../mcp/hub-api.ts';
import type { Endpoint, ParamsOf, ResponseOf } from '../protocol/api/endpoint.ts';
import { runningHub } from '../store/data-folder.ts';
import type { CommonOptions } from './command.ts';
import { localHeaders } from './find-hub.ts';

export interface HubOptions extends CommonOptions {
  user?: string;
}

interface RequestParts<E extends Endpoint> {
  params?: ParamsOf<E>;
  query?: Record<string, string>;
  body?: unknown;
  /** For an endpoint that reads a file. */
  bytes?: Readable;
}

export interface HubClient {
  url: string;
  /** They authenticate a request, and work on a WebSocket too. */
  headers: Record<string, string>;
  call<E extends Endpoint>(endpoint: E, parts?: RequestParts<E>): Promise<ResponseOf<E>>;
  /** For an endpoint that answers with bytes. */
  stream<E extends Endpoint>(endpoint: E, parts?: RequestParts<E>): Promise<Readable>;
}

function pathOf({ path }: Endpoint, params: Record<string, string> = {}): string {
  return path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(params[name] ?? ''));
}

/** The hub's own advice is for an agent. */
function adviseAPerson(error: unknown): never {
  if (!(error instanceof WheelhouseError) || error.details.error !== 'BrowserNotFound') throw error;
  throw new WheelhouseError(error.code, error.message, { next: 'List them with `wheelhouse browser list --all`.' });
}

export function clientAt(address: HubAddress): HubClient {
  const api = hubApi(address);
  return {
    url: address.url.replace(/(\/mcp)?\/*(\?.*)?$/, ''),
    headers: address.headers,
    call: <E extends Endpoint>(endpoint: E, { params, query, body, bytes }: RequestParts<E> = {}) =>
      api
        .json<ResponseOf<E>>(endpoint.method, pathOf(endpoint, params), { query, json: body, bytes })
        .catch(adviseAPerson),
    stream: (endpoint, { params } = {}) => api.send(endpoint.method, pathOf(endpoint, params)),
  };
}

/** The hub that runs on the data folder. */
export function hubClient(options: HubOptions): HubClient {
  const { data_dir: dataDir } = loadSettings(options);
  const hub = runningHub(dataDir);
  if (hub) return clientAt({ url: hub.url, headers: localHeaders(hub, options.user) });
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
