import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { promisify } from 'node:util';
import { expect, vi } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

const run = promisify(execFile);
const { connect: connectTls } = tls;
const RIG_BRIDGE = '172.30.0.1';

/** Debian's Caddy, started as the official image starts its own, which the rig cannot pull. */
async function standInForCaddy({ host }) {
  const files = "/usr/bin/caddy $(ldd /usr/bin/caddy | grep -o '/[^ ]*')";
  const command = 'CMD ["/usr/bin/caddy", "run", "--config", "/etc/caddy/Caddyfile", "--adapter", "caddyfile"]';
  const load = `docker --host "$0" import -c '${command}' -c 'ENV XDG_DATA_HOME=/data XDG_CONFIG_HOME=/config' - caddy:2`;
  await run('bash', ['-o', 'pipefail', '-c', `tar --create --dereference ${files} | ${load}`, host]);
}

async function composeProgram({ folder }) {
  const program = join(folder, 'compose/bin/docker-compose');
  if (!existsSync(program)) {
    await run('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      join(folder, 'compose'),
      '-c',
      'conda-forge',
      'docker-compose',
    ]);
  }
  return program;
}

/** Joins a port here to the same port of the rig's loopback, and shows `site` to the rig's containers. */
async function openDoorways(rig, folder, site) {
  const [inSocket, outSocket] = [join(folder, 'in.sock'), join(folder, 'out.sock')];
  const inward = createServer((client) => pipeline(client, connect(inSocket), client, () => {}));
  const outward = createServer((client) => site.server.emit('connection', client));
  await Promise.all([once(inward.listen(0, '127.0.0.1'), 'listening'), once(outward.listen(outSocket), 'listening')]);
  const { port } = inward.address();
  const [init] = readFileSync(join(rig.folder, 'hosts/engine/init.pid'), 'utf8').split(' ');
  const doorway = [
    join(PACKAGE_ROOT, 'test/rigs/doorway.mjs'),
    inSocket,
    port,
    outSocket,
    `${RIG_BRIDGE}:${site.port}`,
  ];
  const child = spawn('nsenter', ['--target', init, '--net', process.execPath, ...doorway], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  await once(child.stdout, 'data');
  return {
    port,
    close() {
      child.stdin.end();
      inward.close();
      outward.close();
    },
  };
}

/** A copy of deploy/ with a .env, as a user would write it. Browsers reach `site` alone, at `siteUrl`. */
export async function prepareStack(rig, site) {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-compose-'));
  const deploy = join(folder, 'deploy');
  cpSync(join(PACKAGE_ROOT, 'deploy'), deploy, { recursive: true });
  const [program, doorways] = await Promise.all([
    composeProgram(rig),
    openDoorways(rig, folder, site),
    standInForCaddy(rig),
  ]);
  const url = `https://localhost:${doorways.port}`;
  const socket = rig.host.replace('unix://', '');
  const variables = {
    WHEELHOUSE_PUBLIC_URL: url,
    HTTPS_PORT: doorways.port,
    DOCKER_SOCKET: socket,
    DOCKER_GID: statSync(socket).gid,
    WHEELHOUSE_EGRESS_PUBLIC: false,
    WHEELHOUSE_EGRESS_ALLOW: `host.docker.internal:${site.port}`,
  };
  writeFileSync(
    join(deploy, '.env'),
    Object.entries(variables)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  );
  const env = { PATH: process.env.PATH, HOME: folder, DOCKER_HOST: rig.host };
  const compose = async (...args) => (await run(program, args, { cwd: deploy, env })).stdout.trim();

  return {
    url,
    siteUrl: `http://host.docker.internal:${site.port}`,
    compose,
    /** Runs lines as they are in the docs, where `docker compose` is this program. */
    shell: (lines) =>
      run('bash', ['-ec', `exec </dev/null; ${lines.replaceAll('docker compose', program)}`], { cwd: deploy, env }),
    wheelhouse: (...args) => compose('exec', '-T', 'hub', 'wheelhouse', ...args),

    /** Has this process trust Caddy's own authority, and no other. */
    async trustCaddy() {
      const copy = join(folder, 'root.crt');
      await expect.poll(() => compose('cp', 'caddy:/data/caddy/pki/authorities/local/root.crt', copy)).toBeDefined();
      const ca = readFileSync(copy);
      vi.spyOn(tls, 'connect').mockImplementation((options, ...rest) => connectTls({ ...options, ca }, ...rest));
    },

    async close() {
      vi.restoreAllMocks();
      doorways.close();
      await compose('down', '--volumes').finally(() => rmSync(folder, { recursive: true, force: true }));
    },
  };
}
