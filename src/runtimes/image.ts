import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../base/installation.ts';
import type { Settings } from '../config/settings.ts';
import type { WorkerSpec } from '../protocol/launch.ts';
import type { SandboxSpec } from './runtime.ts';

/** Where things are in a container of deploy/Dockerfile's image. A runtime mounts all but `worker`. */
export const IN_IMAGE = {
  worker: '/app/dist/sandbox/worker.mjs',
  profile: '/profile',
  sockets: '/run/browser',
  fromHub: '/run/hub',
  temporary: '/tmp',
};

// The image holds the first. An image made from it may add the others.
const BROWSER_PATHS: Record<SandboxSpec['browserType'], string> = {
  chromium: '/usr/lib/chromium/chromium',
  chrome: '/opt/google/chrome/chrome',
  edge: '/opt/microsoft/msedge/msedge',
};

/** What a worker is told in a container of the image. */
export function workerSpecInImage(
  settings: Pick<Settings, 'browser' | 'isolation'>,
  { browserType, ...spec }: SandboxSpec,
): WorkerSpec {
  return {
    ...spec,
    executablePath: settings.browser.executable_path ?? BROWSER_PATHS[browserType],
    chromiumSandbox: settings.isolation === 'sandbox',
    privateLoopback: true,
    paths: {
      profile: IN_IMAGE.profile,
      sockets: IN_IMAGE.sockets,
      egressSocket: `${IN_IMAGE.fromHub}/egress.sock`,
      scratch: `${IN_IMAGE.temporary}/scratch`,
    },
  };
}

/** The JSON of the system call filter under which Chromium's own sandbox can start. */
export const seccompProfile = () => readFileSync(join(PACKAGE_ROOT, 'deploy/seccomp.json'), 'utf8');
