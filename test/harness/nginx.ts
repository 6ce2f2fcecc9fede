import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { vi } from 'vitest';

/** `fetch`, trusting one more certificate, which Node's own cannot be told to do. It follows no redirect. */
export function fetchTrusting(ca) {
  return async (url, init = {}) => {
    const { method, headers, body, signal } = new Request(url, { ...init, duplex: 'half' });
    const sent = request(url, { ca, method, headers: Object.fromEntries(headers), signal, agent: false });
    if (body) Readable.fromWeb(body).pipe(sent);
    else sent.end();
    const [reply] = await once(
      sent.on('error', () => {}),
      'response',
    );
    const pairs = Object.entries(reply.headersDistinct).flatMap(([name, values]) =>
      values.map((value) => [name, value]),
    );
    return new Response(reply.statusCode === 204 ? null : Readable.toWeb(reply), {
      status: reply.statusCode,
      headers: pairs,
    });
  };
}

/** A new self-signed certificate for localhost, as files in `folder`. */
export function localhostCertificate(folder) {
  const [certificate, key] = ['tls.crt', 'tls.key'].map((name) => join(folder, name));
  const newCertificate = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=DNS:localhost', '-keyout', key, '-out', certificate];
  execFileSync('openssl', [...newCertificate.split(' '), ...names], { stdio: 'ignore' });
  return { certificate, key };
}

/** Debian's nginx with a new certificate for localhost, serving what `siteFor({certificate, key})` gives, on loopback. */
export async function startNginx(siteFor) {
  const folder = mkdtempSync(join(tmpdir(), 'wheelhouse test-'));
  const pidFile = join(folder, 'nginx.pid');
  const { certificate, key } = localhostCertificate(folder);

  const site = (await siteFor({ certificate, key }))
    .replace(/listen \[::\].*/g, '')
    .replace(/listen /g, 'listen 127.0.0.1:');
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`);
  const main = `daemon off; master_process off; pid nginx.pid; error_log stderr; events {} http { ${scratch.join(' ')}\n${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), main);

  const nginx = spawn('/usr/sbin/nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  nginx.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const ended = once(nginx, 'close');
  // It writes this once it listens.
  await vi.waitUntil(() => existsSync(pidFile) || nginx.exitCode !== null, { timeout: 30_000 });
  if (nginx.exitCode !== null) throw new Error(`nginx refused its configuration.\n${log}`);

  const ca = readFileSync(certificate);
  return {
    ca,
    fetch: fetchTrusting(ca),
    log: () => log,
    async close() {
      nginx.kill('SIGKILL');
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}
