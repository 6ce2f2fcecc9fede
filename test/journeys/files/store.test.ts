import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { fetchStored, linkIn, pdfOf, sha256 } from '../../harness/files.ts';
import { startHub } from '../../harness/hub.ts';

// No browser is started here: the store works while it sleeps.
let hub;
let agent;
let browserId;

beforeAll(async () => {
  const limits = { file_size: '300KB', files_per_browser: '500KB', request_body: '100KB' };
  hub = await startHub({ settings: { limits } });
  agent = await hub.connect();
  await files({ action: 'list' });
  browserId = (await hub.api('GET', '/api/browsers/default')).json.id;
});
beforeEach(() => hub.services.files.removeAllOf(browserId));
afterAll(() => hub.close());

const files = (args) => agent.ok('browser_files', args);
const refused = (args) => agent.fails('browser_files', args);
const send = (path, init = {}) =>
  fetch(hub.url + path, {
    duplex: 'half',
    ...init,
    headers: { authorization: `Bearer ${hub.token}`, ...init.headers },
  });
const upload = (name, body) => send(`/api/files?name=${encodeURIComponent(name)}`, { method: 'POST', body });
const stored = async (name, body) => (await upload(name, body)).json();
const blobsOnDisk = () =>
  readdirSync(join(hub.dataDir, 'blobs'), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());

function formOf(...parts) {
  const form = new FormData();
  for (const [name, bytes] of parts) form.append('file', new Blob([bytes]), name);
  return form;
}

test('an upload by any route keeps its name, and an earlier file of that name is renamed with a number', async () => {
  const save = (source, text) =>
    hub.services.files.save({ browserId, name: 'a.txt', source, bytes: Buffer.from(text) });
  const first = await save('download', 'downloaded');
  await save('saved', 'overwritten');
  await save('saved', 'saved');
  expect(await stored('a.txt', 'posted')).toMatchObject({ name: 'a.txt', earlier_renamed_to: 'a (3).txt' });
  await send('/api/files', { method: 'POST', body: formOf(['a.txt', 'in a form']) });
  await fetch(linkIn(await files({ action: 'link', name: 'a.txt', upload: true })), { method: 'PUT', body: 'linked' });
  expect(await files({ action: 'put', name: 'a.txt', content: 'put' })).toContain('is now "a (6).txt"');

  const { items } = (await hub.api('GET', '/api/browsers/default/files')).json;
  const contents = items.map(async ({ id, name }) => [name, await (await send(`/api/files/${id}`)).text()]);
  expect(Object.fromEntries(await Promise.all(contents))).toEqual({
    'a.txt': 'put',
    'a (2).txt': 'downloaded',
    'a (3).txt': 'saved',
    'a (4).txt': 'posted',
    'a (5).txt': 'in a form',
    'a (6).txt': 'linked',
  });
  expect(items.find(({ id }) => id === first.id).name).toBe('a (2).txt');
});

describe('over HTTP', () => {
  test('a file larger than the request limit is uploaded, and downloaded whole or by range as an attachment', async () => {
    const bytes = randomBytes(200_000);
    const file = await stored('../a "b" é.html', bytes);
    expect(file).toMatchObject({ name: 'a "b" é.html', size: 200_000, sha256: sha256(bytes), source: 'upload' });
    const response = await send(`/api/files/${file.id}`);
    expect(sha256(Buffer.from(await response.arrayBuffer()))).toBe(sha256(bytes));
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-disposition': `attachment; filename="a _b_ _.html"; filename*=UTF-8''a%20%22b%22%20%C3%A9.html`,
      'content-type': 'application/octet-stream',
      'x-content-type-options': 'nosniff',
    });
    const tail = await send(`/api/files/${file.id}`, { headers: { range: 'bytes=199990-' } });
    expect([tail.status, Buffer.from(await tail.arrayBuffer())]).toEqual([206, bytes.subarray(-10)]);
    expect((await send(`/api/files/${file.id}`, { headers: { range: 'bytes=200000-' } })).status).toBe(416);
    expect((await hub.api('GET', '/api/browsers/default')).json.state).toBe('asleep');
  });

  test('a form may carry one file, and a file needs a name', async () => {
    const post = (body, headers) => send('/api/files', { method: 'POST', body, headers });
    expect(await (await post(formOf(['Köln.csv', 'a;b']))).json()).toMatchObject({ name: 'Köln.csv', size: 3 });
    for (const body of [formOf(['1.txt', '1'], ['2.txt', '2']), formOf(), 'nameless']) {
      expect((await post(body)).status).toBe(400);
    }
    expect((await post('junk', { 'content-type': 'multipart/form-data' })).status).toBe(400);
    expect((await upload('..', 'x')).status).toBe(400);
    expect(blobsOnDisk()).toHaveLength(1);
  });

  test('exceeding a limit names it, with or without a declared size, and existing files stay', async () => {
    const undeclared = (size) => new Blob([randomBytes(size)]).stream();
    const bodies = [randomBytes, undeclared, (size) => formOf(['f', randomBytes(size)])];
    for (const body of bodies) expect((await stored('kept.bin', body(400_000))).details.limit).toBe('limits.file_size');
    await stored('kept.bin', randomBytes(300_000));
    for (const body of bodies) {
      expect((await stored('kept.bin', body(250_000))).details.limit).toBe('limits.files_per_browser');
    }
    expect(await fetchStored(agent, 'kept.bin')).toHaveLength(300_000);
    expect(blobsOnDisk()).toHaveLength(1);
  });

  test('concurrent uploads cannot exceed the quota together', async () => {
    await Promise.all([1, 2, 3, 4].map((number) => stored(`${number}.bin`, randomBytes(200_000))));
    expect((await hub.services.files.usage(browserId)).bytes).toBeLessThanOrEqual(500 * 1024);
  });

  test('an upload that is cut off leaves nothing', async () => {
    const headers = { authorization: `Bearer ${hub.token}`, 'content-length': 9000 };
    const sending = request(`${hub.url}/api/files?name=half.bin`, { method: 'POST', headers });
    sending.write('half');
    await expect.poll(blobsOnDisk).toHaveLength(1);
    await once(sending.destroy(), 'error');
    await expect.poll(blobsOnDisk).toHaveLength(0);
    expect(await files({ action: 'list' })).toBe('This browser has no files.');
  });

  test('files are listed page by page, deleted, and journalled', async () => {
    for (const name of ['a', 'b', 'c']) await stored(name, name);
    const first = (await hub.api('GET', '/api/browsers/default/files?limit=2')).json;
    const rest = (await hub.api('GET', `/api/browsers/default/files?cursor=${first.next_cursor}`)).json;
    expect([...first.items, ...rest.items].map(({ name }) => name).sort()).toEqual(['a', 'b', 'c']);
    expect(rest).toMatchObject({ next_cursor: null, used_bytes: 3, quota_bytes: 512_000 });
    expect((await hub.api('GET', '/api/browsers/default/files?cursor=x')).status).toBe(400);
    await hub.api('DELETE', `/api/files/${rest.items[0].id}`);
    expect((await send(`/api/files/${rest.items[0].id}`)).status).toBe(404);
    expect(await hub.journal({ action: 'file.deleted' })).toMatchObject([{ account_name: 'owner' }]);
  });

  test("another account's file is not found, and a watcher may list files but not fetch them", async () => {
    const { id } = await stored('logins.json', '{}');
    await hub.addUser('guest');
    const [owner, guest] = [await hub.signIn(), await hub.signIn('guest')];
    const unknown = await guest.api('GET', '/api/files/file_000000000000');
    const foreign = await guest.api('GET', `/api/files/${id}`);
    expect([foreign.status, foreign.text.replaceAll(id, 'file_000000000000')]).toEqual([404, unknown.text]);

    await owner.api('PUT', `/api/browsers/${browserId}/shares/guest`, { level: 'watch' });
    expect((await guest.api('GET', `/api/browsers/${browserId}/files`)).json.items).toHaveLength(1);
    expect((await guest.api('GET', `/api/files/${id}`)).status).toBe(403);
    expect((await guest.api('DELETE', `/api/files/${id}`)).status).toBe(403);
    const read = await guest.api('POST', '/api/tools/browser_files', {
      action: 'link',
      name: id,
      browser_id: browserId,
    });
    expect(read.text).toContain('permission_denied');
    await owner.api('PUT', `/api/browsers/${browserId}/shares/guest`, { level: 'control' });
    expect((await guest.api('GET', `/api/files/${id}`)).status).toBe(200);
  });
});

describe('a file link', () => {
  test('stops working with the token that made it', async () => {
    const { tokens, localCaller } = hub.services.accounts;
    const owner = await localCaller();
    const { id, token } = await tokens.create({ account: owner.account, name: 'brief' });
    const maker = await hub.connect({ token });
    await maker.ok('browser_files', { action: 'put', name: 'brief.txt', content: 'a' });
    const linkTo = async (more) =>
      linkIn(await maker.ok('browser_files', { action: 'link', name: 'brief.txt', ...more }));
    const [out, into] = [await linkTo({}), await linkTo({ upload: true })];
    expect(await (await fetch(out)).text()).toBe('a');
    await tokens.revoke(id, owner);
    expect([(await fetch(out)).status, (await fetch(into, { method: 'PUT', body: 'b' })).status]).toEqual([401, 401]);
  });

  test('uploads one file, once, and does nothing else', async () => {
    const link = linkIn(await files({ action: 'link', name: 'my.report.csv', upload: true }));
    expect((await fetch(link)).status).toBe(400);
    expect(await (await fetch(link, { method: 'PUT', body: 'one' })).json()).toMatchObject({ name: 'my.report.csv' });
    expect(await (await fetch(link, { method: 'POST', body: 'two' })).text()).toContain('has been used');
    expect(String(await fetchStored(agent, 'my.report.csv'))).toBe('one');
    expect(hub.log.join() + JSON.stringify(await hub.journal())).not.toContain(link.split('.').at(-1));
  });

  test('works only for its own file, and not after that is deleted', async () => {
    const [one, two] = [await stored('one', '1'), await stored('two', '2')];
    const link = linkIn(await files({ action: 'link', name: one.id }));
    expect((await fetch(link.replace(one.id, two.id))).status).toBe(401);
    expect((await fetch(link, { method: 'PUT', body: 'x' })).status).toBe(400);
    await files({ action: 'delete', name: 'one' });
    expect((await fetch(link)).status).toBe(404);
  });
});

describe('browser_files', () => {
  test('reads text in the encodings that spreadsheets write, and other bytes as base64', async () => {
    await stored('wide.csv', Buffer.from('\ufeffKöln;5\r\n', 'utf16le'));
    expect(await files({ action: 'read', name: 'wide.csv' })).toContain('\nKöln;5\n');
    for (const [encoding, hex, text] of [
      ['windows-1252', '8031323b9635303b8a6b6f6461', '€12;–50;Škoda'],
      ['shift_jis', '938c8b9e', '東京'],
      ['UTF-16LE', '4b00f600', 'Kö'],
    ]) {
      const { name } = await stored(`${encoding}.csv`, Buffer.from(hex, 'hex'));
      expect((await agent.call('browser_files', { action: 'read', name })).text).toMatch(
        /not (valid UTF-8 )?text.*`encoding`/s,
      );
      expect(await files({ action: 'read', name, encoding })).toContain(`\n${text}\n`);
    }
    expect(await refused({ action: 'read', name: 'wide.csv', encoding: 'ansi' })).toContain('not a known `encoding`');
    expect(await refused({ action: 'put', name: 'a', content: 'é', encoding: 'latin1' })).toContain('as UTF-8');
    await files({ action: 'put', name: 'raw.txt', content: 'AAEC/w==', encoding: 'base64' });
    expect(await files({ action: 'read', name: 'raw.txt' })).toContain('is not text');
    expect(await files({ action: 'read', name: 'raw.txt', encoding: 'base64' })).toMatch(/\nAAEC\/w==$/);
    await files({ action: 'put', name: 'empty', content: '', encoding: 'text' });
    expect(await files({ action: 'read', name: 'empty' })).toContain('0 B');
  });

  test('pages through a long text and loses no line', async () => {
    const lines = Array.from({ length: 5000 }, (_, number) => `row ${number} 🙂`);
    await stored('long.txt', lines.join('\n'));
    const seen = [];
    for (let offset = 0; !Number.isNaN(offset); ) {
      const page = await files({ action: 'read', name: 'long.txt', offset });
      seen.push(...page.match(/^row .*/gm));
      offset = Number(/with offset (\d+)/.exec(page)?.[1]);
    }
    expect(seen).toEqual(lines);
    expect(await refused({ action: 'read', name: 'long.txt', offset: 1e6 })).toContain('past the end');
  });

  test('shows an image, and says when a PDF is damaged', async () => {
    const content = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==';
    await files({ action: 'put', name: 'dot', content, encoding: 'base64' });
    const { images } = await agent.call('browser_files', { action: 'read', name: 'dot' });
    expect(images).toMatchObject([{ mimeType: 'image/png', data: content }]);
    await stored('cut.pdf', pdfOf('x').subarray(0, 30));
    expect(await refused({ action: 'read', name: 'cut.pdf' })).toContain('is damaged');
  });

  test('explains each kind of mistake', async () => {
    await files({ action: 'put', name: 'report.csv', content: 'a' });
    expect(await refused({ action: 'read', name: 'reprot.csv' })).toContain('Did you mean "report.csv"?');
    expect(await refused({ action: 'read' })).toContain('needs `name`');
    expect(await refused({ action: 'put', name: 'report.csv' })).toContain('needs `content`');
    expect(await refused({ action: 'put', name: 'report.csv', content: 'no, text!', encoding: 'base64' })).toContain(
      'not base64',
    );
    expect(await refused({ action: 'link', name: 'new.zip' })).toContain('set `upload`');
    expect(String(await fetchStored(agent, 'report.csv'))).toBe('a');
  });
});

test('files are deleted when they are old, and with their browser', async () => {
  const old = await stored('old', 'x');
  expect(await hub.services.files.removeOlderThan(old.created_at)).toBe(0);
  expect(await hub.services.files.removeOlderThan(old.created_at + 1)).toBe(1);
  const { id } = await stored('new', 'x');
  await hub.api('DELETE', '/api/browsers/default');
  expect(await hub.services.files.get(id)).toBeUndefined();
  expect(blobsOnDisk()).toEqual([]);
});
