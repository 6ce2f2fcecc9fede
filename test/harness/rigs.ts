import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

const run = promisify(execFile);
const script = (name) => join(PACKAGE_ROOT, 'test/rigs', name);

export const SYMFONY_CONSOLE = join(PACKAGE_ROOT, 'test/fixtures/symfony/console');

/** Why this machine refuses the rigs, if it does. Any other failure of a rig fails its tests. */
export function rigRefusal() {
  if (process.getuid?.() !== 0) return 'the rigs need root';
  const cgroups = /^\S+ (\S+) cgroup2 /m.exec(readFileSync('/proc/mounts', 'utf8'))?.[1];
  try {
    accessSync(cgroups, constants.W_OK);
  } catch {
    return 'the rigs need a writable cgroup2 hierarchy';
  }
}

/** The folder is the same on every run of a test file, so that what a killed run left is taken down by the next. */
function folderOfTestFile(kind) {
  const user = createHash('sha256').update(expect.getState().testPath).digest('hex').slice(0, 8);
  return join(tmpdir(), `wheelhouse-${kind}-${user}`);
}

/** A `keptFolder` stays after the rig is down. */
async function start(kind, { keptFolder = undefined, variables = {} } = {}) {
  const folder = keptFolder ?? folderOfTestFile(kind);
  const env = { ...process.env, ...variables, RIG_DIR: folder };
  async function stop() {
    if (existsSync(folder)) await run(script(`${kind}-down.sh`), [], { env });
    if (!keptFolder) rmSync(folder, { recursive: true, force: true });
  }
  await stop();
  mkdirSync(folder, { mode: 0o755, recursive: true });
  await run(script(`${kind}-up.sh`), [], { env }).catch(async (error) => {
    await stop();
    throw error;
  });
  return { folder, env, stop };
}

/** A real user manager with these unit files. `env` points D-Bus, systemctl and journalctl at it and at no other. */
export async function startSystemdRig(unitFiles) {
  const { folder, env, stop } = await start('systemd');
  const home = join(folder, 'systemd/home');
  for (const [name, text] of Object.entries(unitFiles)) writeFileSync(join(home, '.config/systemd/user', name), text);

  const bin = join(folder, 'bin');
  const calls = join(folder, 'systemctl-calls');
  const asRig = `exec env RIG_DIR='${folder}' '${script('systemd-run.sh')}'`;
  const wrap = (name, body) => writeFileSync(join(bin, name), `#!/bin/sh\n${body} "$@"\n`, { mode: 0o755 });
  mkdirSync(bin);
  writeFileSync(calls, '');
  wrap('systemctl', `echo "$*" >>'${calls}'\n${asRig} /bin/systemctl`);
  wrap('journalctl', `${asRig} /bin/journalctl --directory '${folder}/systemd/journal'`);

  const systemctl = async (...args) =>
    (await run(script('systemd-run.sh'), ['systemctl', '--user', ...args], { env })).stdout.trim();
  await systemctl('daemon-reload');

  // The bus admits only the manager's uid, so each connection gets systemd's own bridge, run as that user.
  const bus = join(folder, 'bus');
  const bridge = ['systemd-stdio-bridge', `--bus-path=unix:path=${folder}/systemd/run/bus`];
  const bridges = createServer({ pauseOnConnect: true }, (client) => {
    spawn(script('systemd-run.sh'), bridge, { env, stdio: [client, client, 'ignore'] });
    client.destroy();
  });
  await once(bridges.listen(bus), 'listening');

  return {
    async stop() {
      bridges.close();
      await stop();
    },
    home,
    systemctl,
    env: { PATH: `${bin}:${process.env.PATH}`, DBUS_SESSION_BUS_ADDRESS: `unix:path=${bus}` },
    /** What was run through the `systemctl` on that PATH. */
    systemctlCalls: () => readFileSync(calls, 'utf8'),
  };
}

/** A real system manager, with these files under its /etc. `enter` starts a command line that runs as its root. */
export async function startSystemRig(files) {
  const { folder, env, stop } = await start('system');
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, 'system/etc', name), text);
  const enter = script('system-run.sh');
  const asRoot = async (...command) => (await run(enter, command, { env })).stdout.trim();
  await asRoot('systemctl', 'daemon-reload');
  return { stop, env, enter, asRoot };
}

/** A real Docker engine. One `forBuilding` can install Debian packages, and keeps its images in RIG_DIR for next time. */
export async function startDockerRig({ forBuilding = false } = {}) {
  const keptFolder = process.env.RIG_DIR ?? join(tmpdir(), 'wheelhouse-images');
  const { folder, env, stop } = await start('docker', forBuilding ? { keptFolder, variables: { APT_RELAY: '1' } } : {});
  const host = `unix://${folder}/hosts/engine/docker.sock`;
  const docker = async (...args) => (await run('docker', ['--host', host, ...args])).stdout.trim();
  return { folder, env, stop, host, docker };
}

/** Podman, or a rootless engine of the user `uid`. test/rigs/engine-up.sh names them. */
export async function startEngineRig(engine, uid) {
  const { folder, stop } = await start('engine', { variables: { ENGINE: engine, ENGINE_UID: String(uid) } });
  const host = `unix://${folder}/engine/api.sock`;
  const docker = async (...args) => (await run('docker', ['--host', host, ...args])).stdout.trim();
  return { folder, stop, host, docker };
}

/** No image can be pulled, so the rig's busybox borrows this machine's PHP. The console is at its default path. */
export async function startPhpContainer({ docker }, name) {
  const borrowed = ['/usr', '/lib', '/lib64', '/etc/php', '/etc/alternatives'].filter(existsSync);
  const mounts = [...borrowed.map((path) => `${path}:${path}:ro`), `${SYMFONY_CONSOLE}:/www/bin/console:ro`];
  const options = ['--detach', '--name', name, '--network', 'none', '--env', 'PATH=/bin:/usr/bin'];
  await docker('run', ...options, ...mounts.flatMap((mount) => ['--volume', mount]), 'rig/busybox:1', 'sleep', '3600');
}
