import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { fetchStored, linkIn, pdfOf, sha256 } from '../../harness/files.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

let site;
let hub;
let agent;
const copies = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
const settings = { browser: { download_path: copies }, limits: { file_size: '40MB' } };

beforeAll(async () => {
  site = await startSite();
  hub = await startHub({ sites: [site], settings });
  agent = await hub.connect({ tools: 'core,pdf' });
});

afterAll(async () => {
  await hub.close();
  await site.close();
  rmSync(copies, { recursive: true });
});

const serve = (bytes, headers, path) =>
  site.page((_, response) => void response.writeHead(200, headers).end(bytes), path);

const attachment = (name, bytes) =>
  serve(bytes, { 'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}` });

async function clickOn(html, description) {
  const page = await agent.ok('browser_navigate', { url: site.page(html) });
  return agent.ok('browser_click', { target: refOf(page, description) });
}

/** On a busy machine a download may outlast its action, which then calls it pending; a later reply names it. */
async function newsOf(reply) {
  let text = reply;
  const ended = /Downloaded "|The download of ".*" failed/;
  if (!ended.test(reply)) expect(reply).toMatch(/the download of|a download/);
  await expect
    .poll(async () => {
      if (!ended.test(text)) text = await agent.ok('browser_snapshot');
      return text;
    })
    .toMatch(ended);
  return text;
}

const nameIn = (news) => JSON.parse(/Downloaded (".*?") \(/.exec(news)[1]);

describe('a download', () => {
  test.each([
    ['Jahres übersicht 2025.csv', /^Jahres übersicht 2025\.csv$/],
    ['../../escape.txt', /^[^/]*escape\.txt$/],
    ['请求 🙂.bin', /^请求 🙂\.bin$/],
  ])('named %s is in the reply, the store, the journal and the host folder', async (given, expected) => {
    const bytes = randomBytes(50_000);
    const name = nameIn(await newsOf(await clickOn(`<a href="${attachment(given, bytes)}?sig=s3">Get</a>`, 'link')));
    expect(name).toMatch(expected);
    expect(await agent.ok('browser_files', { action: 'list' })).toContain(name);
    expect(sha256(await fetchStored(agent, name))).toBe(sha256(bytes));
    const { details } = (await hub.journal({ kind: 'download' })).at(-1);
    expect(details).toMatchObject({
      name,
      size: 50_000,
      sha256: sha256(bytes),
      url: expect.not.stringContaining('sig'),
    });
    expect(readdirSync(copies).map((copy) => sha256(readFileSync(join(copies, copy))))).toContain(sha256(bytes));
  });

  test.each([
    ['a link to a new tab', (url) => `<a href="${url}" target="_blank">Get</a>`],
    ['a download attribute', (url) => `<a href="${url}" download>Get</a>`],
    ['a form', (url) => `<form method="post" action="${url}"><a href="#" onclick="parentNode.submit()">Get</a></form>`],
    ['a hidden frame', (url) => `<iframe name="f" hidden></iframe><a href="${url}" target="f">Get</a>`],
    [
      'a blob that a script makes and revokes',
      (url) => `<a href="#" onclick="fetch('${url}').then((r) => r.blob()).then((blob) => {
        const a = Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(blob), download: 'same.txt' });
        a.click(); window.URL.revokeObjectURL(a.href) })">Get</a>`,
    ],
  ])('started by %s does not overwrite files of the same name', async (how, html) => {
    const name = nameIn(await newsOf(await clickOn(html(attachment('same.txt', how)), 'link "Get"')));
    expect(name).toMatch(/^same( \(\d\))?\.txt$/);
    expect(await agent.ok('browser_files', { action: 'read', name })).toContain(how);
  });

  test('opened by its address is no error, in an isolated context too', async () => {
    const url = attachment('direct.txt', 'direct');
    expect(nameIn(await newsOf(await agent.ok('browser_navigate', { url })))).toBe('direct.txt');
    await agent.ok('browser_tabs', { action: 'new', isolatedContext: 'other' });
    expect(nameIn(await newsOf(await agent.ok('browser_navigate', { url })))).toBe('direct (2).txt');
    await agent.ok('browser_tabs', { action: 'close' });
  });

  test('that never ends is stopped at the limit, which is named', async () => {
    const url = site.page((_, response) => {
      response.writeHead(200, { 'content-disposition': 'attachment; filename=endless.bin' });
      response.write(Buffer.alloc(42 * 1024 ** 2));
    });
    expect(await newsOf(await clickOn(`<a href="${url}">Get</a>`, 'link'))).toMatch(
      /endless.bin" failed.*limits.file_size/,
    );
    expect(await agent.ok('browser_files', { action: 'list' })).not.toContain('endless');
  });

  test('that is cut off is reported, and no part of it is kept', async () => {
    let answer;
    const url = site.page((_, response) => {
      if (answer) return void response.destroy();
      answer = response.writeHead(200, {
        'content-disposition': 'attachment; filename=cut.bin',
        'content-length': 9e5,
      });
      answer.write(randomBytes(10_000));
    });
    const reply = await clickOn(`<a href="${url}">Get</a>`, 'link');
    await expect.poll(() => answer).toBeDefined();
    answer.destroy();
    expect(await newsOf(reply)).toContain('"cut.bin" failed');
    expect(await agent.ok('browser_files', { action: 'list' })).not.toContain('cut.bin');
  });
});

describe('a PDF', () => {
  const pdf = pdfOf('Invoice 4711', 'Total due: 99.50');

  async function expectOriginal(name) {
    expect(await agent.ok('browser_files', { action: 'save_page' })).toContain(name);
    expect(sha256(await fetchStored(agent, name))).toBe(sha256(pdf));
    expect(await agent.ok('browser_files', { action: 'read', name })).toMatch(
      /Invoice 4711\n--- page 2 ---\nTotal due/,
    );
  }

  test('shown inline behind a login, and served only once, can be saved and read', async () => {
    let served = 0;
    const url = site.page((request, response) => {
      if (request.headers.cookie !== 'login=1' || served++ > 0) return void response.writeHead(403).end();
      response.writeHead(200, { 'content-type': 'application/pdf', 'cache-control': 'no-store' }).end(pdf);
    }, '/invoice%204711');
    await clickOn(`<script>document.cookie = 'login=1'</script><a href="${url}">Open</a>`, 'link');
    await expectOriginal('invoice 4711.pdf');
    expect(await agent.ok('browser_read')).toContain('Total due: 99.50');
  });

  test('at a blob address whose page is gone can be saved and read', async () => {
    const script = `fetch('${serve(pdf, { 'content-type': 'application/pdf' })}').then((r) => r.blob())
      .then((blob) => { location = window.URL.createObjectURL(blob) })`;
    await clickOn(`<button onclick="${script}">Open</button>`, 'button');
    await expect.poll(() => agent.ok('browser_snapshot')).toContain('blob:');
    await expectOriginal('document.pdf');
  });

  test('in a frame is what save_page saves, without overwriting another of its name', async () => {
    const url = serve(pdfOf('Framed'), { 'content-type': 'application/pdf' }, '/document.pdf');
    await agent.ok('browser_navigate', { url: site.page(`<iframe src="${url}"></iframe>`) });
    await expect.poll(() => agent.ok('browser_files', { action: 'save_page' })).toContain('"document (2).pdf"');
    expect(await agent.ok('browser_files', { action: 'save_page' })).toContain('"document (2).pdf"');
    expect(await fetchStored(agent, 'document (2).pdf')).toEqual(pdfOf('Framed'));
    expect(await fetchStored(agent, 'document.pdf')).toEqual(pdf);
  });

  test('is printed from a page', async () => {
    await agent.ok('browser_navigate', { url: site.page('<h1>Grüße aus Köln</h1>') });
    await agent.ok('browser_pdf_save', { filename: 'out/printed.pdf' });
    expect(await agent.ok('browser_files', { action: 'read', name: 'printed.pdf' })).toContain('Grüße aus Köln');
  });
});

test('save_page keeps a page as it is now, and any other document as it was served', async () => {
  await agent.ok('browser_navigate', {
    url: site.page('<title>A/B</title><body><script>document.body.append(6*7)</script>'),
  });
  await agent.ok('browser_files', { action: 'save_page' });
  expect(String(await fetchStored(agent, 'A-B.html'))).toContain('</script>42');
  await agent.ok('browser_navigate', { url: serve('{"a":  1}', { 'content-type': 'application/json' }, '/data') });
  await agent.ok('browser_files', { action: 'save_page' });
  expect(String(await fetchStored(agent, 'data.json'))).toBe('{"a":  1}');
});

test('100 KB go through a hidden input that a button opens; a missing file is an error', async () => {
  const bytes = randomBytes(100 * 1024);
  await agent.ok('browser_files', {
    action: 'put',
    name: 'résumé 1.bin',
    content: bytes.toString('base64'),
    encoding: 'base64',
  });
  const receiver = site.page(async (request) => {
    const form = await new Response(await buffer(request), { headers: request.headers }).formData();
    return `${form.get('f').name} ${sha256(Buffer.from(await form.get('f').arrayBuffer()))}`;
  });
  await clickOn(
    `<form method="post" enctype="multipart/form-data" action="${receiver}">
      <input type="file" name="f" hidden onchange="form.submit()"><button type="button" onclick="f.click()">Attach</button>`,
    'button "Attach"',
  );
  expect(await agent.fails('browser_file_upload', { paths: ['/home/me/other.bin'] })).toMatch(/not_found.*own store/s);
  expect(await agent.ok('browser_file_upload', { paths: ['résumé 1.bin'] })).toContain(`résumé 1.bin ${sha256(bytes)}`);
});

test('a large file that a script sends reaches the site, and the browser keeps answering', async () => {
  const link = linkIn(await agent.ok('browser_files', { action: 'link', name: 'large.bin', upload: true }));
  await fetch(link, { method: 'PUT', body: Buffer.alloc(40 * 1024 ** 2) });
  const receiver = site.page(async (request) => `Got ${(await buffer(request)).length}`);
  const send = `fetch('${receiver}', { method: 'PUT', body: files[0] }).then((r) => r.text()).then((t) => this.after(t))`;
  await clickOn(`<input type="file" onchange="${send}">`, 'button');
  await agent.ok('browser_file_upload', { paths: ['large.bin'] });
  await expect.poll(() => agent.ok('browser_snapshot')).toContain(`Got ${40 * 1024 ** 2}`);
});

test('a download that ends while the hub is down is not lost, and links outlive the hub', async () => {
  const link = await agent.ok('browser_files', { action: 'link', name: 'direct.txt' });
  // The page sees the hub go when this request, which the site never answers, ends.
  const script = `fetch('${site.page(() => {}, '/held')}').finally(() =>
    Object.assign(document.createElement('a'), { href: 'data:,meanwhile', download: 'late.txt' }).click())`;
  await clickOn(`<button onclick="${script}">Wait</button>`, 'button');
  await expect.poll(() => site.requests).toContain('GET /held');
  const { dataDir, url } = hub;
  await hub.close({ leaveRunning: true });
  const notes = () => readdirSync(dataDir, { recursive: true }).filter((path) => /outgoing\/.*json$/.test(path));
  await expect
    .poll(() => notes().some((path) => !readFileSync(join(dataDir, path), 'utf8').includes('failure')))
    .toBe(true);

  hub = await startHub({ sites: [site], settings: { ...settings, port: Number(new URL(url).port) }, dataDir });
  agent = await hub.connect();
  await expect.poll(() => agent.ok('browser_files', { action: 'list' })).toContain('late.txt');
  expect(String(await fetchStored(agent, 'late.txt'))).toBe('meanwhile');
  expect(await (await fetch(linkIn(link))).text()).toBe('direct');
  await expect.poll(notes).toEqual([]);
});
