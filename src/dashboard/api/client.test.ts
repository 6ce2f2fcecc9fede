import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { shareBrowser } from '../../protocol/api/browsers.ts';
import { listAudit } from '../../protocol/api/journal.ts';
import { call, urlOf } from './client.ts';

beforeEach(() => vi.stubGlobal('localStorage', { getItem: () => 'the key' }));
afterEach(() => vi.unstubAllGlobals());

test('a path parameter is encoded so that it stays one segment', () => {
  expect(urlOf(shareBrowser, { params: { id: 'br_1', account: '../a b?c#d' } })).toMatch(
    '/api/browsers/br_1/shares/..%2Fa%20b%3Fc%23d?signature=',
  );
});

test('empty filters are left out, and zero is not empty', () => {
  expect(urlOf(listAudit, { query: { action: '', kind: undefined, since: 0, account_name: 'a&b' } })).toMatch(
    '/api/audit?since=0&account_name=a%26b&signature=',
  );
});

test.each([
  [
    "the hub's own failure",
    async () =>
      Response.json({ error_code: 'not_found', message: 'No.', next_step: 'Look.', details: {} }, { status: 404 }),
    { code: 'not_found', message: 'No.', next: 'Look.' },
  ],
  ["a proxy's error page", async () => new Response('<h1>Bad Gateway</h1>', { status: 502 }), { code: 'unavailable' }],
  ["a proxy's size limit", async () => new Response('', { status: 413 }), { message: 'The answer was HTTP 413.' }],
  ['no connection', () => Promise.reject(new TypeError('Failed to fetch')), { code: 'unavailable' }],
])('%s becomes an error that can be shown', async (_, fetch, expected) => {
  vi.stubGlobal('fetch', fetch);
  await expect(call(listAudit, {})).rejects.toMatchObject(expected);
});
