import { link, mkdir, mkdtemp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { FileChooser } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import type { Upload } from '../../protocol/commands/files.ts';
import { numberedName } from '../../protocol/file-name.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { uploadPath } from './staging.ts';

/** The name under which a page sees a folder that it is given. */
const FOLDER_NAME = 'files';

/** How many files a file input takes. */
export type Capacity = 'one' | 'several' | 'folder';

export async function capacityOf(chooser: FileChooser): Promise<Capacity> {
  if ((await chooser.element().getAttribute('webkitdirectory')) !== null) return 'folder';
  return chooser.isMultiple() ? 'several' : 'one';
}

export function refuseSeveral(capacity: Capacity, files: Upload[]): void {
  if (capacity !== 'one' || files.length <= 1) return;
  throw new WheelhouseError('invalid_argument', `The page takes only one file there, not ${files.length}.`, {
    next: 'Give one.',
  });
}

/** What to give a file input. The store has no folders, so one that wants a folder gets a new one that holds the files. */
export async function pathsFor(spec: WorkerSpec, capacity: Capacity, files: Upload[]): Promise<string[]> {
  const paths = files.map((file) => uploadPath(spec, file));
  if (capacity !== 'folder' || !paths[0]) return paths;
  // Beside the first file, so that it is removed with that one.
  const folder = join(await mkdtemp(join(dirname(paths[0]), 'folder-')), FOLDER_NAME);
  await mkdir(folder);
  const taken = new Set<string>();
  for (const path of new Set(paths)) {
    let name = basename(path);
    for (let number = 2; taken.has(name); number++) name = numberedName(basename(path), number);
    taken.add(name);
    await link(path, join(folder, name));
  }
  return [folder];
}

/** With no files, cancels it. */
export async function fillChooser(spec: WorkerSpec, chooser: FileChooser, files: Upload[]): Promise<void> {
  if (files.length === 0) return chooser.element().dispatchEvent('cancel');
  await chooser.setFiles(await pathsFor(spec, await capacityOf(chooser), files));
}
