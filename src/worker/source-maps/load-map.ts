import { isUtf8 } from 'node:buffer';
import { unescape as percentDecode } from 'node:querystring';
import { untilAborted } from '../../base/waiting.ts';
import type { WorkerHost } from '../call.ts';
import type { LoadedScript } from './loaded-scripts.ts';

const MAX_MAP_MB = 25;
const BLOCK_BYTES = 1024 ** 2;

/** Its message completes "The source map of app.js ...", and holds no page text. */
export class MapProblem extends Error {}

export interface Loading {
  host: WorkerHost;
  signal: AbortSignal;
  /** How many more bytes the maps of this call may take. */
  budget: { bytes: number };
}

interface Resource {
  success: boolean;
  httpStatusCode?: number;
  stream?: string;
  headers?: Record<string, string>;
}

function spend({ budget }: Loading, bytes: number, total: number): void {
  if (total > MAX_MAP_MB * 1024 ** 2) throw new MapProblem(`is larger than ${MAX_MAP_MB} MB`);
  budget.bytes -= bytes;
  if (budget.bytes < 0) throw new MapProblem('is past what one call reads');
}

function requireAllowed({ spec, policy }: WorkerHost): void {
  if (spec.stealth) throw new MapProblem('is not fetched in stealth_mode, since the site would notice');
  if (policy.restrictsGet) throw new MapProblem('is not fetched while a rule restricts GET requests');
}

function failureOf({ httpStatusCode = 0, headers = {} }: Resource): MapProblem {
  const has = (name: string) => Object.keys(headers).some((key) => key.toLowerCase() === name);
  if (has('x-wheelhouse-blocked')) return new MapProblem('is blocked by the egress rules');
  const answered = httpStatusCode >= 400 && !has('x-wheelhouse-unreachable');
  return new MapProblem(answered ? `answered with status ${httpStatusCode}` : 'could not be fetched');
}

/** Chromium makes the request as the script's own frame would, with its cookies and through the egress proxy. */
async function download({ requester }: LoadedScript, url: string, loading: Loading) {
  const { host, signal } = loading;
  requireAllowed(host);
  if (!requester) throw new MapProblem('could not be fetched');
  const { session, frameId, loaderId } = requester;
  signal.throwIfAborted();
  const requesting = session.send<{ resource: Resource }>('Network.loadNetworkResource', {
    frameId,
    url,
    options: { disableCache: true, includeCredentials: true, loaderId },
  });
  const { resource } = await untilAborted(requesting, signal).catch((error) => {
    // Chromium collects the whole body before it answers, and would do so for ever.
    if (signal.aborted) session.detach();
    throw /CSP/.test(String(error)) ? new MapProblem("is forbidden by the page's Content-Security-Policy") : error;
  });
  const handle = resource.stream;
  if (!resource.success || !handle) throw failureOf(resource);
  const blocks: Buffer[] = [];
  try {
    for (let size = 0, eof = false; !eof; signal.throwIfAborted()) {
      type Block = { data: string; base64Encoded?: boolean; eof: boolean };
      const block = await session.send<Block>('IO.read', { handle, size: BLOCK_BYTES });
      const bytes = Buffer.from(block.data, block.base64Encoded ? 'base64' : 'utf8');
      size += bytes.length;
      spend(loading, bytes.length, size);
      blocks.push(bytes);
      eof = block.eof;
    }
  } finally {
    session.send('IO.close', { handle }).catch(() => {});
  }
  return Buffer.concat(blocks);
}

const asciiOf = (text: string) => text.replace(/[^\0-\x7f]+/g, '');

/** After a rebuild the server has the new script's map, which would give wrong lines. */
async function hasChanged(script: LoadedScript, loading: Loading): Promise<boolean> {
  const { text, url, hasSourceURL, startLine, startColumn } = script;
  if (text === undefined || hasSourceURL || startLine + startColumn > 0 || !/^https?:/.test(url)) return false;
  const bytes = await download(script, url, loading).catch(() => undefined);
  // The page may have decoded it in another encoding.
  return bytes !== undefined && isUtf8(bytes) && asciiOf(bytes.toString()) !== asciiOf(text);
}

/** The text of a script's map, and the address that the map's paths are relative to. */
export async function loadMap(script: LoadedScript, loading: Loading): Promise<{ json: string; base: string }> {
  const { sourceMapURL = '', embedderName, url } = script;
  const [header] = /^data:[^,]{0,200},/i.exec(sourceMapURL) ?? [];
  if (header) {
    const data = sourceMapURL.slice(header.length);
    spend(loading, data.length, data.length);
    return {
      json: /;base64,$/i.test(header) ? Buffer.from(data, 'base64').toString() : percentDecode(data),
      base: url,
    };
  }
  const address = URL.parse(sourceMapURL, embedderName || undefined) ?? URL.parse(sourceMapURL, url);
  if (!address || !/^https?:$/.test(address.protocol)) throw new MapProblem('has no web address');
  const json = (await download(script, address.href, loading)).toString();
  if (await hasChanged(script, loading)) throw new MapProblem('is of a newer build than the page runs; reload');
  return { json, base: address.href };
}
