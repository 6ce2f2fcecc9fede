import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { systemCodeOf } from '../../base/errors.ts';
import { stagedIdSchema } from '../../protocol/commands/files.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import type { WorkerHost } from '../call.ts';
import { clearUploads, stagingFolders, uploadPath } from './staging.ts';

/** The suffix of a metadata file that stays beside a finished download until the hub has fetched it. */
export const NOTE = '.json';

// Chromium reads a chosen file only when its form is sent, so uploads stay until this many full-size ones follow.
const UPLOADS_KEPT = 4;

async function clearLeftovers(spec: WorkerSpec): Promise<void> {
  const { outgoing } = stagingFolders(spec);
  await clearUploads(spec);
  await mkdir(outgoing, { recursive: true });
  const names = new Set(await readdir(outgoing));
  for (const name of names) {
    if (!name.endsWith(NOTE) && !names.has(name + NOTE)) await rm(join(outgoing, name), { recursive: true });
  }
}

/** Serves the staging folder to the hub: GET `/ID` for what goes out, HEAD and PUT `/ID/NAME` for uploads, DELETE `/ID` for either. */
export async function serveStaging(spec: WorkerSpec, webSockets: WorkerHost['webSockets']): Promise<{ close(): void }> {
  const folders = stagingFolders(spec);
  await clearLeftovers(spec);
  const uploadSizes = new Map<string, number>();

  async function keepUpload(path: string): Promise<void> {
    const { size } = await stat(path);
    uploadSizes.delete(path);
    uploadSizes.set(path, size);
    let total = [...uploadSizes.values()].reduce((sum, each) => sum + each);
    for (const [oldest, itsSize] of uploadSizes) {
      if (total <= UPLOADS_KEPT * spec.limits.fileBytes) break;
      total -= itsSize;
      uploadSizes.delete(oldest);
      await rm(dirname(oldest), { recursive: true, force: true });
    }
  }

  async function dropUpload(folder: string): Promise<void> {
    for (const path of uploadSizes.keys()) if (dirname(path) === folder) uploadSizes.delete(path);
    await rm(folder, { recursive: true, force: true });
  }

  async function receive(request: IncomingMessage, path: string): Promise<void> {
    const draft = join(dirname(path), randomUUID());
    await mkdir(dirname(path), { recursive: true });
    try {
      await pipeline(request, createWriteStream(draft));
      await rename(draft, path);
    } finally {
      await rm(draft, { force: true });
    }
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, id, name = ''] = (request.url ?? '').split('/');
    const stagedId = stagedIdSchema.parse(id);
    const outgoing = join(folders.outgoing, stagedId);
    if (request.method === 'GET') {
      const file = await open(outgoing);
      response.setHeader('content-length', (await file.stat()).size);
      return pipeline(file.createReadStream(), response);
    }
    if (request.method === 'DELETE') {
      // Chromium keeps the part that it has of a download that broke off, as on a full disk.
      for (const path of [outgoing + NOTE, outgoing, `${outgoing}.crdownload`]) await rm(path, { force: true });
      await dropUpload(join(folders.uploads, stagedId));
    } else {
      const path = uploadPath(spec, { stagedId, name: decodeURIComponent(name) });
      if (request.method === 'PUT') await receive(request, path);
      await keepUpload(path);
    }
    response.end();
  }

  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    answer(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(systemCodeOf(error) === 'ENOENT' ? 404 : 500).end();
    });
  });
  // CDP clients come this way too, so that no runtime needs another socket and none of them shares the hub's link.
  server.on('upgrade', (request, socket, head) => {
    const path = request.url ?? '';
    const accept = webSockets.get(path);
    webSockets.delete(path);
    socket.on('error', () => socket.destroy());
    if (accept) accept(request, head);
    else socket.destroy();
  });
  const socketPath = join(spec.paths.sockets, 'files.sock');
  await rm(socketPath, { force: true });
  await once(server.listen({ path: socketPath, writableAll: true }), 'listening');
  return { close: () => void server.close().closeAllConnections() };
}
