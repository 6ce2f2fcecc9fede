import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Mutex } from 'async-mutex';
import { WebSocket, WebSocketServer } from 'ws';
import { messageOf } from '../base/errors.ts';
import { newSecret } from '../base/ids.ts';
import { printable } from '../base/text.ts';
import { downloadFile, prepareToWrite, statIfAny, uploadFile } from '../mcp/file-transfer.ts';
import type { HubApi } from '../mcp/hub-api.ts';
import { numberedName, toFileName } from '../protocol/file-name.ts';

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: Record<string, unknown>;
}

interface Hub {
  api: HubApi;
  url: string;
}

const MAX_MESSAGE_BYTES = 256 * 1024 ** 2;

const warn = (error: unknown) => console.error(printable(messageOf(error)));

/** Only messages that may be about files are parsed. */
function parseIf(pattern: RegExp, message: string): Message {
  try {
    return pattern.test(message) ? Object(JSON.parse(message)) : {};
  } catch {
    return {};
  }
}

/** A site chose the name, so it is no hidden file's, and nothing is written over. */
async function freePath(folder: string, given: unknown): Promise<string> {
  const name = (toFileName(String(given)) ?? 'download').replace(/^[.-]/, '_');
  for (let number = 1; ; number++) {
    const path = join(folder, numberedName(name, number));
    if (!(await statIfAny(path))) return path;
  }
}

/** Passes messages on, and moves the files that they name between this disk and the browser's store. */
function relay(client: WebSocket, hub: WebSocket, api: HubApi, browser: string): void {
  const suggestedNames = new Map<unknown, unknown>();
  const saving = new Mutex();
  let downloads: { folder: string; byGuid: boolean } | undefined;

  async function store(paths: unknown): Promise<string[]> {
    const ids: string[] = [];
    for (const path of Array.isArray(paths) ? paths : []) ids.push((await uploadFile(api, String(path), browser)).id);
    return ids;
  }

  async function fromClient(message: string): Promise<void> {
    const { id, sessionId, method, params = {} } = parseIf(/\.(setFileInputFiles|setDownloadBehavior)"/, message);
    if (method === 'DOM.setFileInputFiles') {
      await store(params.files).then(
        (files) => hub.send(JSON.stringify({ id, sessionId, method, params: { ...params, files } })),
        (error) => client.send(JSON.stringify({ id, sessionId, error: { code: -32_000, message: messageOf(error) } })),
      );
    } else if (method?.endsWith('.setDownloadBehavior')) {
      const { behavior, downloadPath: folder } = params;
      const isAllowed = typeof folder === 'string' && String(behavior).startsWith('allow');
      if (isAllowed) downloads = { folder, byGuid: behavior === 'allowAndName' };
      const withEvents = { ...params, eventsEnabled: true };
      hub.send(JSON.stringify({ id, sessionId, method: 'Browser.setDownloadBehavior', params: withEvents }));
    } else hub.send(message);
  }

  async function save({ guid, fileId }: Record<string, unknown>, { folder, byGuid }: NonNullable<typeof downloads>) {
    const path = await freePath(folder, byGuid ? guid : suggestedNames.get(guid));
    await prepareToWrite(path);
    await downloadFile(api, String(fileId), path);
    return { filePath: path };
  }

  async function fromHub(message: string): Promise<void> {
    const { sessionId, method, params = {} } = parseIf(/^\{"method":"Browser\.download/, message);
    if (method === 'Browser.downloadWillBegin') suggestedNames.set(params.guid, params.suggestedFilename);
    const into = downloads;
    if (params.state !== 'completed' || !into) return client.send(message);
    // The client hears that a download is complete once the file is where it will look.
    const outcome = await saving
      .runExclusive(() => save(params, into))
      .catch((error) => {
        warn(error);
        return { state: 'canceled' };
      });
    suggestedNames.delete(params.guid);
    client.send(JSON.stringify({ method, params: { ...params, ...outcome }, sessionId }));
  }

  client.on('message', (data) => fromClient(String(data)).catch(warn));
  hub.on('message', (data) => fromHub(String(data)).catch(warn));
  client.on('error', warn).on('close', () => hub.close());
  hub.on('close', (code, reason) => client.close(code === 1008 ? code : 1000, reason));
}

/** Rejects with the hub's own words if it refuses. */
function dial(url: string): Promise<WebSocket> {
  return new Promise((resolve, reject) => {
    const hub = new WebSocket(url, { maxPayload: MAX_MESSAGE_BYTES });
    hub.on('open', () => resolve(hub)).on('error', reject);
    hub.on('unexpected-response', (_, response) => text(response).then((body) => reject(new Error(body)), reject));
  });
}

/** A CDP address on loopback. Its path is a secret, since whoever has it gets the browser and this user's files. */
export async function openCdpBridge(browser: string, findHub: () => Promise<Hub>) {
  const path = `/${newSecret()}`;
  const webSockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });

  async function accept(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    if (request.url !== path) return void socket.end('HTTP/1.1 404 Not Found\r\n\r\n');
    const { api, url } = await findHub();
    const hub = await dial(url);
    if (socket.destroyed) return hub.close();
    socket.once('close', () => hub.close());
    webSockets.handleUpgrade(request, socket, head, (client) => relay(client, hub, api, browser));
  }

  const server = createServer((_, response) => response.writeHead(404).end());
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    accept(request, socket, head).catch((error) => {
      warn(error);
      socket.end(`HTTP/1.1 502 Bad Gateway\r\n\r\n${messageOf(error)}`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    close(): void {
      server.close();
      for (const client of webSockets.clients) client.terminate();
    },
  };
}
