import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { afterAll, expect, test } from 'vitest';
import { privateAuthority } from '../../test/harness/certificates.ts';
import { freePort } from '../../test/harness/ports.ts';
import { startPostgres } from '../../test/harness/postgres-server.ts';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { postgresUrl } from '../config/postgres-url.ts';
import { openPostgresStore } from './postgres.ts';
import { connectionConfigs } from './postgres-config.ts';

const folder = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
const { authorityFile, tls } = privateAuthority(folder);
const port = await freePort();
// The certificate names the first address only.
const server = await startPostgres({ host: '127.0.0.1,127.0.0.2', port, tls });
const plainPort = await freePort();
const plainServer = await startPostgres({ host: '127.0.0.1', port: plainPort });
afterAll(async () => {
  await Promise.all([server.remove(), plainServer.remove()]);
  rmSync(folder, { recursive: true });
});

const at = (query, where = `127.0.0.1:${port}`) => `postgres://test@${where}/postgres?${query}`;
const trusting = (mode, where) => at(`sslmode=${mode}&sslrootcert=${authorityFile}`, where);

async function isEncrypted(url) {
  const store = await openPostgresStore(postgresUrl.parse(url));
  const asking = sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`.execute(store.db);
  return (await asking.finally(store.close)).rows[0].ssl;
}

test.each([
  ['require, with a private certificate', at('sslmode=require'), true],
  ['no sslmode', at(''), true],
  ['no sslmode, and a server without TLS', at('', `127.0.0.1:${plainPort}`), false],
  ['allow', at('sslmode=allow'), false],
  ['disable', at('sslmode=disable'), false],
  ['verify-full', trusting('verify-full'), true],
  ['verify-ca, under another name', trusting('verify-ca', `127.0.0.2:${port}`), true],
  ['a user and a socket', `postgres://test@/postgres?host=${server.folder}&port=${port}&sslmode=require`, false],
  ['a socket as the host', at('', `${encodeURIComponent(server.folder)}:${port}`), false],
  ['only keywords', `postgresql://?user=test&dbname=postgres&hostaddr=127.0.0.1&port=${port}`, true],
])('a URL with %s connects as libpq would', async (_, url, encrypted) => {
  expect(await isEncrypted(url)).toBe(encrypted);
});

test.each([
  ['an unknown authority', () => at('sslmode=verify-full')],
  ['another name', () => trusting('verify-full', `127.0.0.2:${port}`)],
  ['another authority', () => at(`sslmode=require&sslrootcert=${privateAuthority(temporaryFolder()).authorityFile}`)],
  ['no TLS', () => at('sslmode=require', `127.0.0.1:${plainPort}`)],
])('a server with %s is refused, and the advice is not simply to retry', async (_, url) => {
  await expect(isEncrypted(url())).rejects.toMatchObject({ next: expect.stringContaining('sslmode') });
});

test('passwords and options reach the driver as written', () => {
  expect(
    connectionConfigs('postgres://a%40b:p+%2F@w#?@[::1]:1/d?options=-c%20x=a+b&sslmode=disable', {}),
  ).toMatchObject([{ user: 'a@b', password: 'p+/@w#?', host: '::1', port: 1, database: 'd', options: '-c x=a+b' }]);
});

test.each([
  ['postgres://a:1,b:2/db', 'one host'],
  ['postgres://a/db?sslmode=required', 'for sslmode'],
  ['postgres://user:pass/word@a/db', 'percent-encoded'],
  ['host=a dbname=b', 'postgres://'],
])('%s stops start-up', (url, hint) => {
  expect(postgresUrl.safeParse(url).error.issues[0].message).toContain(hint);
});
