import { once } from 'node:events';
import { cpSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { privateAuthority } from '../../../test/harness/certificates.ts';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { createApi } from './api.ts';

const failure = (code, reason, message) => [code, {}, JSON.stringify({ kind: 'Status', code, reason, message })];
const QUOTA_CONFLICT = failure(409, 'Conflict', 'Operation cannot be fulfilled on resourcequotas "team"');
const throttled = (seconds) => [429, { 'retry-after': seconds }, 'Too many requests, please try again later.\n'];

/** An API server that gives these refusals in turn, and then creates what it is sent. */
async function apiRefusing(...refusals) {
  const folder = temporaryFolder();
  const { authorityFile, tls } = privateAuthority(folder);
  cpSync(authorityFile, join(folder, 'ca.crt'));
  writeFileSync(join(folder, 'token'), 'token');
  const bodies = [];
  const server = createServer(tls, async (request, response) => {
    bodies.push((await request.toArray()).join(''));
    const [status, headers, body] = refusals.shift() ?? [201, {}, bodies.at(-1)];
    response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const api = createApi({ api_url: `https://127.0.0.1:${server.address().port}`, credentials_folder: folder });
  onTestFinished(() => {
    api.close();
    server.close();
  });
  return { bodies, send: (method) => api.json(method, '/pods', { body: { name: 'a' } }) };
}

test('a creation is repeated after a conflict on a quota, and after throttling', async () => {
  const { send, bodies } = await apiRefusing(QUOTA_CONFLICT, throttled('0'), QUOTA_CONFLICT);
  expect(await send('POST')).toEqual({ name: 'a' });
  expect(bodies).toHaveLength(4);
});

test.each([
  ['a name that is taken', 'POST', failure(409, 'AlreadyExists', 'pods "a" already exists'), /doctor/],
  ['a deletion whose precondition fails', 'DELETE', failure(409, 'Conflict', 'Precondition failed: UID'), /doctor/],
  ['a full quota', 'POST', failure(403, 'Forbidden', 'pods "a" is forbidden: exceeded quota: team'), /ResourceQuota/],
  ['an error that may have created the pod', 'POST', failure(500, 'InternalError', 'etcd timed out'), /doctor/],
  ['throttling for longer than the timeout', 'GET', throttled('60'), /overloaded/],
])('%s is reported at once', async (_, method, refusal, next) => {
  const { send, bodies } = await apiRefusing(refusal);
  await expect(send(method)).rejects.toMatchObject({ code: 'unavailable', next: expect.stringMatching(next) });
  expect(bodies).toHaveLength(1);
});
