// Moves files between a client's disk and a browser's file store.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import type { Page } from '../protocol/api/endpoint.ts';
import type { FileView } from '../protocol/api/files.ts';
import { toFileName } from '../protocol/file-name.ts';
import type { HubApi } from './hub-api.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOSPC: 'the disk is full',
};

function cannot(verb: 'read' | 'write', path: string, code = 'unknown cause'): WheelhouseError {
  return new WheelhouseError('invalid_argument', `Cannot ${verb} ${path}: ${REASONS[code] ?? code}.`, {
    next: `Check the path. A relative one starts from ${process.cwd()}.`,
  });
}

export const statIfAny = (path: string) => stat(path).catch(() => undefined);

/** Newest first. With no `browser`, the caller's default one. */
export async function storedFiles(api: HubApi, browser: string | undefined): Promise<FileView[]> {
  const files: FileView[] = [];
  for (let cursor: string | undefined | null; cursor !== null; ) {
    const query = { browser_id: browser, limit: '500', cursor };
    const page: Page<FileView> = await api.json('GET', '/api/files', { query });
    files.push(...page.items);
    cursor = page.next_cursor;
  }
  return files;
}

async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash).catch((error) =>
    Promise.reject(cannot('read', path, systemCodeOf(error))),
  );
  return hash.digest('hex');
}

/** A file that is stored already keeps its id, so that a call repeated after its approval is the same call. */
export async function uploadFile(
  api: HubApi,
  path: string,
  browser: string | undefined,
  name = toFileName(basename(path)),
): Promise<FileView> {
  const sha256 = await digestOf(path);
  const stored = (await storedFiles(api, browser)).find((file) => file.name === name && file.sha256 === sha256);
  return (
    stored ?? api.json('POST', '/api/files', { query: { name, browser_id: browser }, bytes: createReadStream(path) })
  );
}

/** Makes the folder for `path`. Call it before the work whose result goes there. */
export async function prepareToWrite(path: string): Promise<void> {
  if ((await statIfAny(path))?.isDirectory()) throw cannot('write', path, 'EISDIR');
  await mkdir(dirname(path), { recursive: true }).catch((error) =>
    Promise.reject(cannot('write', path, systemCodeOf(error))),
  );
}

/** A download that breaks off leaves the file at `path` as it was. A link is followed, and a private file stays so. */
export async function downloadFile(api: HubApi, id: string, path: string, mode?: number): Promise<void> {
  const existing = await statIfAny(path);
  const target = await realpath(path).catch(() => path);
  const draft = `${target}.${newId('part')}`;
  const response = await api.send('GET', `/api/files/${encodeURIComponent(id)}`);
  try {
    // A rename would put a file in the place of a pipe or a device, such as /dev/null.
    if (existing && !existing.isFile()) return await pipeline(response, createWriteStream(path));
    await pipeline(response, createWriteStream(draft, { flags: 'wx', mode: mode ?? existing?.mode }));
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    throw new WheelhouseError('failed_precondition', cannot('write', path, systemCodeOf(error)).message, {
      next: `The file is still among the browser's files, as ${id}.`,
    });
  }
}
