import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { runningHub } from '../../src/store/data-folder.ts';
import { isRunning } from './processes.ts';

export const WHEELHOUSE = [process.execPath, join(PACKAGE_ROOT, 'bin/wheelhouse.js')];

export const QUIET_ENV = { WHEELHOUSE_EGRESS_PUBLIC: 'false', WHEELHOUSE_BROWSER_WARM_SPARES: '0' };

/** A data folder whose hub and sandboxes are ended, and which is removed, when the running test ends. */
export function servedFolder() {
  const dataDir = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  const runtime = createRuntime({ ...settingsSchema.parse({}), data_dir: dataDir }, createLogger('silent'));
  onTestFinished(async () => {
    const { pid } = runningHub(dataDir) ?? {};
    if (pid) process.kill(pid, 'SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
    for (const { browserId } of await runtime.list()) await runtime.stop(browserId);
    await runtime.close();
    rmSync(dataDir, { recursive: true, force: true });
  });
  return { dataDir, sandboxes: () => runtime.list() };
}

/** `wheelhouse serve` as a process of its own. Resolves once it has printed its welcome. */
export function serve(dataDir, args = [], { env = {}, command = WHEELHOUSE } = {}) {
  const options = { cwd: tmpdir(), env: { PATH: process.env.PATH, ...QUIET_ENV, ...env } };
  return serveBy([...command, 'serve', '--data-dir', dataDir, ...args], options);
}

/** The same for any command that starts a hub. With `detached` it leads a process group, as at a terminal. */
export async function serveBy([program, ...args], options, patience = {}) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  const send = (signal) => isAlive() && process.kill(options.detached ? -child.pid : child.pid, signal);
  onTestFinished(() => void send('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  const exited = once(child, 'close');
  await expect.poll(() => output.stdout.includes('is running at') || !isAlive(), patience).toBe(true);
  expect(output.stdout, output.stderr).toContain('is running at');
  const [, url] = /is running at (\S+),/.exec(output.stdout);
  return {
    url,
    output,
    exited,
    pid: child.pid,
    port: new URL(url).port,
    token: /shown only now\):\s+(\S+)/.exec(output.stdout)?.[1],
    link: /15 minutes\):\s+(\S+)/.exec(output.stdout)?.[1],
    /** Resolves with the exit code. */
    async end(signal) {
      send(signal);
      return (await exited)[0];
    },
  };
}
