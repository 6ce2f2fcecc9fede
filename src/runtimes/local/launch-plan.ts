import { basename, dirname, join } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { POLICY_FOLDERS } from '../chromium-policy.ts';
import type { SandboxSpec } from '../runtime.ts';
import { workerEnvironment } from '../worker-environment.ts';
import { type Mount, stagedPath, withBubblewrap, withDroppedPrivileges, withStartSignal } from './command-line.ts';
import { findBrowser, findWorkerFiles, SYSTEM_PATH } from './programs.ts';
import type { SandboxFolder } from './sandbox-folder.ts';

export type LocalSettings = Pick<Settings, 'data_dir' | 'isolation' | 'sandbox_uid' | 'browser'>;

interface LaunchPlan {
  workerSpec: WorkerSpec;
  command: string[];
  env: Record<string, string>;
}

/** The user that sandboxes run as, when that cannot be the hub's own. */
export function sandboxUid(settings: LocalSettings): number | undefined {
  return process.getuid?.() === 0 ? settings.sandbox_uid : undefined;
}

/** Wraps `command` in all the isolation that the settings ask for. */
export function withIsolation(settings: LocalSettings, stage: string, mounts: Mount[], command: string[]): string[] {
  const uid = sandboxUid(settings);
  const sandboxed = settings.isolation === 'sandbox';
  if (uid === undefined) return sandboxed ? withBubblewrap(mounts, command) : command;
  // One place on the stage serves every target that shares a source.
  const firstOf = (source: string) => mounts.find((mount) => mount.source === source);
  const staged = mounts.map((mount) => ({ ...mount, source: stagedPath(firstOf(mount.source)?.target ?? '') }));
  const distinct = mounts.filter((mount) => firstOf(mount.source) === mount);
  return withDroppedPrivileges(uid, stage, distinct, sandboxed ? withBubblewrap(staged, command) : command);
}

/** The mount that shows a browser to a sandbox, unless /usr already does. */
function browserMounts(browser: string): { mounts: Mount[]; path: string } {
  if (browser.startsWith('/usr/')) return { mounts: [], path: browser };
  return {
    mounts: [{ source: dirname(browser), target: '/opt/browser' }],
    path: join('/opt/browser', basename(browser)),
  };
}

export function planLaunch(settings: LocalSettings, folder: SandboxFolder, sandbox: SandboxSpec): LaunchPlan {
  const { browserType, ...spec } = sandbox;
  const sandboxed = settings.isolation === 'sandbox';
  const chosen = browserType === settings.browser.browser_type ? settings.browser.executable_path : undefined;
  const browser = browserMounts(findBrowser(browserType, chosen));
  const files = findWorkerFiles();
  const systemNode = files.node.startsWith('/usr/');

  const mounts: Mount[] = [
    { source: files.bundle, target: '/app/sandbox' },
    { source: files.playwright, target: '/app/node_modules/playwright-core' },
    { source: folder.profile, target: '/profile', writable: true },
    { source: folder.sockets, target: '/run/browser', writable: true },
    { source: folder.boot, target: '/run/hub' },
    ...browser.mounts,
  ];
  if (!systemNode) {
    mounts.push({ source: files.node, target: '/opt/node/bin/node' });
    if (files.nodeLibraries) mounts.push({ source: files.nodeLibraries, target: '/opt/node/lib' });
  }
  if (sandboxed) {
    mounts.push(...POLICY_FOLDERS.map((target) => ({ source: folder.policy, target })));
    mounts.push({ source: folder.passwd, target: '/etc/passwd' });
  }

  /** Where the worker finds what a sandbox would show at `path`. */
  function pathForWorker(path: string): string {
    const mount = mounts.find(({ target }) => `${path}/`.startsWith(`${target}/`));
    if (sandboxed || !mount) return path;
    return sandboxUid(settings) === undefined ? mount.source + path.slice(mount.target.length) : stagedPath(path);
  }

  // With no sandbox the worker runs in the browser's folder, and relative socket paths stay within their length limit.
  const inPlace = !sandboxed && sandboxUid(settings) === undefined;
  const scratch = inPlace ? join(folder.sockets, 'scratch') : '/tmp/scratch';
  const workerSpec: WorkerSpec = {
    ...spec,
    executablePath: pathForWorker(browser.path),
    chromiumSandbox: sandboxed,
    privateLoopback: sandboxed,
    paths: {
      profile: pathForWorker('/profile'),
      sockets: inPlace ? 'run' : pathForWorker('/run/browser'),
      egressSocket: inPlace ? 'boot/egress.sock' : pathForWorker('/run/hub/egress.sock'),
      scratch,
    },
  };
  const node = systemNode ? files.node : pathForWorker('/opt/node/bin/node');
  const worker = [node, pathForWorker('/app/sandbox/worker.mjs'), pathForWorker('/run/hub/spec.json')];
  return {
    workerSpec,
    command: withStartSignal(withIsolation(settings, folder.stage, mounts, worker)),
    env: { PATH: SYSTEM_PATH, ...workerEnvironment(scratch) },
  };
}
