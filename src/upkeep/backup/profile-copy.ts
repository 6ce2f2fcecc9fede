import { constants, createWriteStream } from 'node:fs';
import { type FileHandle, mkdir, open, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { systemCodeOf } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { STAGING_FOLDER } from '../../protocol/staging-folder.ts';

const MAX_PASSES = 8;
const MAX_PATH_BYTES = 2048;
const SPARSE_ABOVE = 1024 ** 3;

/** What Chromium makes again by itself. A site's own caches, under `Service Worker`, are its data and are kept. */
const CACHE =
  /^(Cache|Code Cache|GPUCache|\w*ShaderCache|Dawn\w*Cache|\w+_crx_cache|Crashpad|BrowserMetrics.*|\.cache)$/;

/** What `open` says of a link, a socket, or something that has just been removed or replaced. */
const NOT_A_FILE = ['ELOOP', 'ENXIO', 'ENOENT', 'ENOTDIR'];

interface Pass {
  /** What each path was like when it was last copied. */
  before: Map<string, string>;
  now: Map<string, string>;
  skipped: string[];
}

// The sandbox may swap any folder for a link at any moment, so each step starts from the folder that is already open.
async function visit(source: string, target: string, pass: Pass): Promise<void> {
  let handle: FileHandle;
  try {
    handle = await open(source, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    const code = systemCodeOf(error) ?? '';
    if (code === 'EACCES') pass.skipped.push(target);
    else if (!NOT_A_FILE.includes(code)) throw error;
    return;
  }
  try {
    const found = await handle.stat();
    if (!found.isFile() && !found.isDirectory()) return;
    const isSparse = found.size > SPARSE_ABOVE && found.blocks * 512 < found.size / 100;
    if (isSparse || Buffer.byteLength(target) > MAX_PATH_BYTES) {
      pass.skipped.push(target);
      return;
    }
    const state = found.isFile() ? `${found.ino} ${found.size} ${found.ctimeMs}` : 'folder';
    pass.now.set(target, state);
    if (pass.before.get(target) !== state) {
      await rm(target, { recursive: true, force: true });
      if (found.isDirectory()) await mkdir(target, { recursive: true, mode: 0o700 });
      else await copy(handle, found.size, target);
    }
    if (found.isFile()) return;
    const folder = `/proc/self/fd/${handle.fd}`;
    for (const name of await readdir(folder)) {
      if (!CACHE.test(name) && name !== STAGING_FOLDER) await visit(`${folder}/${name}`, join(target, name), pass);
    }
  } finally {
    await handle.close();
  }
}

// Up to the size that it had, since it may never stop growing.
async function copy(file: FileHandle, size: number, target: string): Promise<void> {
  async function* chunks() {
    for (let position = 0; position < size; ) {
      const { buffer, bytesRead } = await file.read({
        buffer: Buffer.alloc(Math.min(size - position, 1 << 20)),
        position,
      });
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
  await pipeline(chunks, createWriteStream(target, { mode: 0o600 }));
}

/**
 * Copies the plain files of a folder that a sandbox writes, never following a link. It goes over the folder again
 * until a pass finds nothing changed: the copy is then the folder as it was at one moment.
 */
export async function copyProfile(source: string, target: string): Promise<{ settled: boolean; skipped: string[] }> {
  let before = new Map<string, string>();
  for (let count = 1; ; count += 1) {
    const pass: Pass = { before, now: new Map(), skipped: [] };
    await visit(source, target, pass);
    const gone = [...before.keys()].filter((path) => !pass.now.has(path));
    for (const path of gone) {
      await rm(path, { recursive: true, force: true }).catch((error) => {
        if (systemCodeOf(error) !== 'ENOTDIR') throw error;
      });
    }
    const settled = gone.length === 0 && [...pass.now].every(([path, state]) => pass.before.get(path) === state);
    if (settled || count === MAX_PASSES) return { settled, skipped: pass.skipped };
    before = pass.now;
    if (count > 2) await pause(100);
  }
}
