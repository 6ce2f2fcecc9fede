import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { WheelhouseError } from '../../base/errors.ts';
import { type Staged, stagedIdSchema, type Upload } from '../../protocol/commands/files.ts';
import { toFileName } from '../../protocol/file-name.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { STAGING_FOLDER, UPLOADS_FOLDER } from '../../protocol/staging-folder.ts';

/** In the profile: that is on disk, not in memory, and a download that the hub has yet to fetch outlasts a crash. */
export function stagingFolders(spec: WorkerSpec) {
  const root = join(spec.paths.profile, STAGING_FOLDER);
  return { outgoing: join(root, 'outgoing'), uploads: join(root, UPLOADS_FOLDER) };
}

/** For when no page is open. A stored file may be deleted while the browser sleeps, and must leave no copy here. */
export const clearUploads = (spec: WorkerSpec) => rm(stagingFolders(spec).uploads, { recursive: true, force: true });

/** Leaves bytes for the hub to fetch. Text is not masked here. */
export async function stage(spec: WorkerSpec, bytes: string | Uint8Array | AsyncIterable<Uint8Array>): Promise<Staged> {
  const { outgoing } = stagingFolders(spec);
  const stagedId = randomUUID();
  await mkdir(outgoing, { recursive: true });
  const path = join(outgoing, stagedId);
  await writeFile(path, bytes).catch(async (error) => {
    await rm(path, { force: true });
    throw error;
  });
  return { stagedId };
}

/** Where a file that the hub has staged lies, under the name that a page will see. */
export function uploadPath(spec: WorkerSpec, upload: Pick<Upload, 'stagedId' | 'name'>): string {
  const name = toFileName(upload.name);
  if (!name) throw new WheelhouseError('invalid_argument', 'That is not a file name.');
  return join(stagingFolders(spec).uploads, stagedIdSchema.parse(upload.stagedId), name);
}
