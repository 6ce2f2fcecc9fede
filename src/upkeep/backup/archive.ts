import { createReadStream, createWriteStream } from 'node:fs';
import { lstat, mkdir, readdir, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { extract, type Pack, pack } from 'tar-stream';
import { messageOf } from '../../base/errors.ts';
import { decrypt, encrypt } from './encryption.ts';

async function addFolder(archive: Pack, root: string, prefix: string): Promise<void> {
  for (const entry of (await readdir(join(root, prefix))).sort()) {
    const name = join(prefix, entry);
    const found = await lstat(join(root, name));
    if (found.isDirectory()) {
      archive.entry({ name, type: 'directory', mode: 0o700 });
      await addFolder(archive, root, name);
    } else {
      const sink = archive.entry({ name, size: found.size, mode: 0o600, mtime: found.mtime });
      await pipeline(createReadStream(join(root, name)), sink);
    }
  }
}

/** Writes a folder that nobody else can change as a new .tar.gz that only its owner can read, encrypted if asked. */
export async function writeArchive(folder: string, file: string, passphrase?: string): Promise<void> {
  const archive = pack();
  const gzip = createGzip();
  const bytes = passphrase === undefined ? gzip : await encrypt(gzip, passphrase);
  const packed = pipeline(archive, gzip);
  const written = pipeline(bytes, createWriteStream(file, { flags: 'wx', mode: 0o600, flush: true }));
  const added = addFolder(archive, folder, '').then(
    () => archive.finalize(),
    (error) => archive.destroy(error),
  );
  await Promise.all([written, packed, added]);
}

/** Unpacks into an empty folder. No link is ever made there, so a name with no `..` cannot lead out of it. */
export async function readArchive(file: string, folder: string, passphrase?: string): Promise<void> {
  const stored = createReadStream(file);
  const bytes = passphrase === undefined ? stored : await decrypt(stored, passphrase);
  const archive = extract();
  async function unpack() {
    for await (const entry of archive) {
      const { name, type, mtime } = entry.header;
      if (name.startsWith('/') || name.split('/').includes('..')) throw new Error(`${name} leads out of the folder`);
      if (type !== 'file' && type !== 'directory') throw new Error(`${name} is neither a file nor a folder`);
      const path = join(folder, name);
      await mkdir(type === 'file' ? dirname(path) : path, { recursive: true, mode: 0o700 });
      if (type === 'directory') {
        entry.resume();
        continue;
      }
      await pipeline(entry, createWriteStream(path, { flags: 'wx', mode: 0o600 }));
      // Retention goes by a blob's age.
      if (mtime) await utimes(path, mtime, mtime);
    }
  }
  const [read, unpacked] = await Promise.allSettled([pipeline(bytes, createGunzip(), archive), unpack()]);
  const failures = [read, unpacked].flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
  // Whichever side fails cuts the other off, and only the first has the reason.
  if (failures.length > 0)
    throw failures.find((error) => !/premature|destroyed/i.test(messageOf(error))) ?? failures[0];
}
