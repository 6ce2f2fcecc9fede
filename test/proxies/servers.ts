// Debian's proxies, each on loopback with a folder and a configuration of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { fetchTrusting, localhostCertificate } from '../harness/nginx.ts';
import { freePort } from '../harness/ports.ts';

const PATH = `${process.env.PATH}:/usr/sbin`;

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  // Under root, Squid and Dante change to another user before they read their files.
  chmodSync(folder, 0o755);
  return folder;
}

async function accepts(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect').then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

/** Runs `command` with the path of `config` as its last word, and resolves once it listens on `port`. */
async function startServer([program, ...args], config, port, folder = newFolder()) {
  const file = join(folder, 'config');
  writeFileSync(file, config);
  const env = { ...process.env, PATH, HOME: folder };
  const child = spawn(program, [...args, file], { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = once(child, 'close');
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      log += chunk;
    });
  }
  await vi.waitUntil(async () => child.exitCode !== null || (await accepts(port)), { timeout: 30_000 });
  if (child.exitCode !== null) throw new Error(`${program} did not start.\n${log}`);
  return {
    port,
    log: () => log,
    async close() {
      process.kill(-child.pid, 'SIGKILL');
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}

/** Serves what `siteFor({certificate, key})` gives. */
export async function startCaddy(siteFor) {
  const folder = newFolder();
  const tls = localhostCertificate(folder);
  const site = siteFor(tls);
  const port = Number(/^https:\/\/localhost:(\d+) \{/m.exec(site)[1]);
  const config = `{\n\tadmin off\n\tauto_https off\n\tdefault_bind 127.0.0.1\n}\n${site}`;
  const server = await startServer(['caddy', 'run', '--adapter', 'caddyfile', '--config'], config, port, folder);
  const ca = readFileSync(tls.certificate);
  return { ...server, ca, fetch: fetchTrusting(ca) };
}

/** `scheme` is the one way to sign in that it offers. */
export async function startSquid({ user, password, scheme = 'basic' }) {
  const [port, folder] = [await freePort(), newFolder()];
  const prefix = join(execFileSync('sh', ['-c', 'command -v squid'], { env: { PATH } }).toString().trim(), '../..');
  const users = join(folder, 'users');
  writeFileSync(users, `${user}:${execFileSync('openssl', ['passwd', '-apr1', password])}`);
  const helper = { basic: `basic_ncsa_auth ${users}`, ntlm: 'ntlm_fake_auth' }[scheme];
  const config = `http_port 127.0.0.1:${port}
auth_param ${scheme} program ${prefix}/lib/squid/${helper}
acl signed_in proxy_auth REQUIRED
http_access allow signed_in to_localhost
http_access deny !signed_in
http_access deny all
error_directory ${prefix}/share/squid/errors/templates
icon_directory ${prefix}/share/squid/icons
unlinkd_program ${prefix}/lib/squid/unlinkd
mime_table /dev/null
pid_filename none
access_log none
cache_log /dev/null
netdb_filename none
pinger_enable off
visible_hostname localhost
dns_nameservers 127.0.0.1
`;
  return startServer(['squid', '-N', '-d1', '-n', `test${port}`, '-f'], config, port, folder);
}

export async function startTinyproxy({ user, password }) {
  const port = await freePort();
  const config = `Listen 127.0.0.1\nPort ${port}\nTimeout 600\nBasicAuth ${user} ${password}\n`;
  return startServer(['tinyproxy', '-d', '-c'], config, port);
}

/** Dante checks passwords against the machine's accounts, so with `method: 'username'` it admits nobody here. */
export async function startDante({ method }) {
  const [port, folder] = [await freePort(), newFolder()];
  const config = `logoutput: stderr
internal: 127.0.0.1 port = ${port}
external: 127.0.0.1
socksmethod: ${method}
clientmethod: none
client pass { from: 127.0.0.0/8 to: 0/0 }
socks pass { from: 127.0.0.0/8 to: 127.0.0.0/8 }
`;
  return startServer(['danted', '-p', join(folder, 'pid'), '-f'], config, port, folder);
}
