import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { familyOf, listProcesses } from '../../src/base/process-table.ts';

const DEBIAN_FOLDER = '/usr/lib/postgresql';
const NOBODY = 65_534;

function programOf(name) {
  const version = existsSync(DEBIAN_FOLDER) && readdirSync(DEBIAN_FOLDER).sort().at(-1);
  return version ? join(DEBIAN_FOLDER, version, 'bin', name) : name;
}

/** A PostgreSQL of the tests' own, on a socket in a new folder and on no port. `host` is for one inside a rig. */
export async function startPostgres({ host = '', port = 5432, tls = undefined } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-postgres-'));
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(folder, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, LANG: 'C.UTF-8' } };
  execFileSync(programOf('initdb'), ['-D', 'data', '-U', 'test', '--auth=trust', '--no-sync'], options);
  if (host) appendFileSync(join(folder, 'data/pg_hba.conf'), 'host all all all trust\n');
  for (const [name, pem] of tls ? Object.entries({ 'server.key': tls.key, 'server.crt': tls.cert }) : []) {
    writeFileSync(join(folder, 'data', name), pem, { mode: 0o600 });
    if (user.uid) chownSync(join(folder, 'data', name), NOBODY, NOBODY);
  }
  let server;

  async function start() {
    const flags = [
      '-D',
      'data',
      '-k',
      folder,
      '-h',
      host,
      '-p',
      String(port),
      '-F',
      '-N',
      '200',
      ...(tls ? ['-l'] : []),
    ];
    server = spawn(programOf('postgres'), flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    const lines = [];
    await new Promise((resolve, reject) => {
      server.once('close', () => reject(new Error(`PostgreSQL ended:\n${lines.slice(0, 20).join('\n')}`)));
      createInterface({ input: server.stderr }).on('line', (line) => {
        if (line.includes('ready to accept connections')) resolve();
        if (lines.length < 20) lines.push(line);
      });
    });
  }

  async function end(signal) {
    if (server.kill(signal)) await once(server, 'close');
  }
  const stop = () => end('SIGINT');

  await start();
  return {
    url: host
      ? `postgres://test@${host}/postgres`
      : `postgres://test@localhost/postgres?host=${encodeURIComponent(folder)}`,
    folder,
    start,
    stop,
    /** With no checkpoint and no goodbye, so that the next start has to recover. */
    crash: () => end('SIGQUIT'),
    signalAll(signal) {
      // The server first, so that it starts no process meanwhile.
      server.kill(signal);
      for (const { pid } of familyOf(server.pid, listProcesses())) {
        try {
          process.kill(pid, signal);
        } catch {
          // Its connection has just ended.
        }
      }
    },
    async remove() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** As a project's global set-up: its tests' stores and hubs then use this server in place of SQLite. */
export default async function forProject(project) {
  const server = await startPostgres();
  project.provide('postgresUrl', server.url);
  return server.remove;
}
