import { lchownSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { STAGING_FOLDER, UPLOADS_FOLDER } from '../../protocol/staging-folder.ts';
import { writeBootFiles } from '../boot-files.ts';

/** One browser's place in the data folder. The sandbox can write `profile` and `sockets`, and read `boot`. */
export function sandboxFolder(browsersFolder: string, browserId: string) {
  const root = join(browsersFolder, browserId);
  const boot = join(root, 'boot');
  return {
    root,
    boot,
    profile: join(root, 'profile'),
    sockets: join(root, 'run'),
    stage: join(root, 'stage'),
    egressSocket: join(boot, 'egress.sock'),
    policy: join(boot, 'policy'),
    passwd: join(boot, 'passwd'),
    log: join(root, 'sandbox.log'),
    record: join(root, 'sandbox.json'),
    info: join(root, 'bubblewrap.json'),
  };
}

export type SandboxFolder = ReturnType<typeof sandboxFolder>;

/** Only for a folder whose sandbox has ended, so that nothing can swap a folder for a link meanwhile. */
function chownRecursively(uid: number, path: string): void {
  if (lstatSync(path).isDirectory()) for (const name of readdirSync(path)) chownRecursively(uid, join(path, name));
  lchownSync(path, uid, uid);
}

/** For a sandbox that has ended, perhaps without clearing them itself. It may have left a link, which is not followed. */
export function removeStagedUploads(folder: SandboxFolder): void {
  const staging = join(folder.profile, STAGING_FOLDER);
  if (!lstatSync(staging, { throwIfNoEntry: false })?.isDirectory()) return;
  rmSync(join(staging, UPLOADS_FOLDER), { recursive: true, force: true });
}

/** `uid` is the sandbox's user, when that is not the hub's own. */
export function prepareFolder(folder: SandboxFolder, spec: WorkerSpec, uid: number | undefined): void {
  rmSync(folder.sockets, { recursive: true, force: true });
  for (const path of [folder.profile, folder.sockets, folder.stage]) {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  }
  writeBootFiles(folder.boot, spec, 1000);
  if (uid === undefined) return;
  // A new profile, a restored one, or one from before the setting changed.
  for (const path of [folder.profile, folder.sockets]) if (lstatSync(path).uid !== uid) chownRecursively(uid, path);
}
