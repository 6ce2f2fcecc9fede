// What every runtime must do, shown on real workers and Chromium. The cases run in order, and share one browser.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { newId } from '../../src/base/ids.ts';
import { createLogger } from '../../src/base/logger.ts';
import { transferLogins } from '../../src/browsers/copy/transfer.ts';
import { launchOf } from '../../src/browsers/sandbox-spec.ts';
import { openWorkerLink } from '../../src/browsers/worker-link.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { joinSockets, upgradeToCdp, webSocketKeyOf } from '../../src/http/cdp/tunnel.ts';
import { sendCdp } from '../../src/protocol/commands/cdp.ts';
import { admitCdpClient } from '../../src/protocol/commands/cdp-clients.ts';
import { awaitReady, shutDown } from '../../src/protocol/commands/processes.ts';
import { setRecordings, videoChunk } from '../../src/protocol/commands/video.ts';
import { framed } from '../../src/protocol/egress-frames.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';

const SITE = 'http://site.test/';
const HOOKS = { onEvent: async () => {}, reserveRefs: async () => {}, onLost() {} };

async function firstBytes(stream, question = '') {
  stream.write(question);
  const [chunk] = await once(stream, 'data');
  stream.destroy();
  return String(chunk);
}

/**
 * Declares the cases; call it inside a `describe`.
 * - `settingsOf(hub)` gives settings as in wheelhouse.yaml. `hub` is `own`, or `other` for a second hub beside it, or
 *   `blind` for one that cannot see its sandboxes. Each has a data folder of its own, passed as the second argument.
 * - `skip` maps the name of a case to the reason why this runtime cannot pass it.
 * - `refusal` is why this machine can run none of them, if so.
 */
export function runtimeContract({ settingsOf, skip = {}, refusal = undefined }) {
  const browserId = newId('br');
  const copyId = newId('br');
  const opened = [];
  let home;
  let runtime;
  let link;

  // The egress proxy and the web in one, so that no page's request goes further than this process.
  const web = createServer((request, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(`<title>${request.socket.servedBy}</title>`);
  });

  async function open(hub, name = hub) {
    const data_dir = join(home, hub);
    const settings = { ...settingsSchema.parse(await settingsOf(hub, data_dir)), data_dir };
    const made = createRuntime(settings, createLogger('silent'), (from, connection) => {
      web.emit('connection', Object.assign(framed(connection), { servedBy: `${name} for ${from}` }));
    });
    opened.push(made);
    const specOf = (generation, id) => ({ ...launchOf(settings, {}).spec, browserId: id, generation, firstRef: 1 });
    return { ...made, startGeneration: (generation, id = browserId) => made.start(specOf(generation, id)) };
  }

  const call = (command, params, over = link) => over.call(command, params, { deadline: Date.now() + 90_000 });

  async function linkTo(id) {
    let made;
    const dial = async () => {
      made = await openWorkerLink(await runtime.dial(id, 'worker'), HOOKS);
      return made.hello.browserId;
    };
    await expect.poll(dial, { timeout: 90_000 }).toBe(id);
    await call(awaitReady, { profileKey: Buffer.alloc(32, 1).toString('base64') }, made);
    return made;
  }

  async function connect() {
    link?.close();
    link = await linkTo(browserId);
  }

  async function cdp(method, params, over = link) {
    const { json } = await call(sendCdp, { method, params, target: 'tab', maxCharacters: 10_000 }, over);
    return JSON.parse(json).result;
  }
  const evaluate = async (expression, over = link) =>
    (await cdp('Runtime.evaluate', { expression }, over)).result.value;

  async function visit(page, servedBy) {
    await cdp('Page.navigate', { url: SITE + page });
    await expect.poll(() => evaluate('document.title')).toBe(`${servedBy} for ${browserId}`);
  }

  const names = [];
  function must(name, body) {
    names.push(name);
    const reason = refusal ?? skip[name];
    test(name, (context) => (reason ? context.skip(reason) : body()));
  }

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
    if (!refusal) runtime = await open('own');
  });

  afterAll(async () => {
    link?.close();
    await runtime?.destroy(browserId);
    for (const each of opened) await each.close();
    rmSync(home, { recursive: true, force: true });
  });

  must('passes its own checks, and says what isolates a browser', async () => {
    const checks = await runtime.check();
    expect(checks).not.toEqual([]);
    expect(checks.filter(({ ok }) => !ok)).toEqual([]);
    const { sandboxed, boundaries } = await runtime.isolation();
    expect(sandboxed).toBe(true);
    expect(boundaries.map(({ name }) => name)).toEqual(expect.arrayContaining(['Network', "Chromium's own sandbox"]));
  });

  must('knows nothing of a browser that never started, and stops it without complaint', async () => {
    await runtime.stop(browserId);
    await runtime.destroy(browserId);
    expect(await runtime.list()).toEqual([]);
    expect(await runtime.isAlive(browserId)).toBe(false);
    expect(await runtime.logs(browserId, 10)).toEqual([]);
    await expect(runtime.dial(browserId, 'worker')).rejects.toThrow();
  });

  must('starts a worker, and lists it with its generation', async () => {
    await runtime.startGeneration(1);
    expect(await runtime.isAlive(browserId)).toBe(true);
    await connect();
    expect(link.hello.generation).toBe(1);
    expect(await runtime.list()).toEqual([{ browserId, generation: 1 }]);
    await expect.poll(() => runtime.logs(browserId, 100)).toContainEqual(expect.stringContaining('generation 1.'));
    expect(await runtime.logs(browserId, 1)).toHaveLength(1);
  });

  must('carries the screen and the files', async () => {
    expect(await firstBytes(await runtime.dial(browserId, 'screen'))).toBe('RFB 003.008\n');
    const question = `GET /${crypto.randomUUID()} HTTP/1.1\r\nhost: worker\r\n\r\n`;
    expect(await firstBytes(await runtime.dial(browserId, 'files'), question)).toMatch(/^HTTP\/1.1 404/);
  });

  must("puts Chromium's managed policy in force", async () => {
    const { errorText } = await cdp('Page.navigate', { url: 'chrome://version' });
    expect(errorText).toBe('net::ERR_BLOCKED_BY_ADMINISTRATOR');
  });

  must("hands the hub each of a page's connections, with the browser's id", () => visit('first', 'own'));

  must("carries a CDP client's WebSocket, with large messages both ways", async () => {
    const hub = createServer().on('upgrade', async (request, socket, head) => {
      await call(admitCdpClient, { clientId: 'cdp_contract', actor: '' });
      const [worker, key] = [await runtime.dial(browserId, 'files'), webSocketKeyOf(request)];
      await upgradeToCdp(worker, 'cdp_contract', key);
      joinSockets({ request, socket: socket.on('error', () => {}), head }, worker, key);
    });
    await once(hub.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void hub.close());
    const browser = await chromium.connectOverCDP(`ws://127.0.0.1:${hub.address().port}`);
    onTestFinished(() => browser.close());
    const [page] = browser.contexts()[0].pages();
    await page.goto(`${SITE}scripted`);
    expect(await page.title()).toBe(`own for ${browserId}`);
    expect((await page.evaluate((text) => text + text, 'x'.repeat(1e6))).length).toBe(2e6);
  });

  must('records video', async () => {
    const chunks = [];
    const onEvent = async ({ name, data }) =>
      void (name === videoChunk.name && chunks.push(videoChunk.data.parse(data)));
    const own = await openWorkerLink(await runtime.dial(browserId, 'worker'), { ...HOOKS, onEvent });
    onTestFinished(() => own.close());
    const recording = { id: 'contract', width: 320, height: 180, fps: 10, cursor: false, stillMs: 0 };
    await call(setRecordings, { recordings: [recording] }, own);
    await expect.poll(() => chunks[0]?.startsWithKey).toBe(true);
    await call(setRecordings, { recordings: [] }, own);
    // The sync code of a VP9 key frame.
    expect(Buffer.from(chunks[0].frames[0].data, 'base64').toString('hex', 1, 4)).toBe('498342');
  });

  must('leaves a sandbox as it is when the same start is repeated', async () => {
    await evaluate('window.mark = 7');
    await runtime.startGeneration(1);
    await connect();
    expect(await evaluate('window.mark')).toBe(7);
  });

  must("neither lists nor ends another hub's sandbox", async () => {
    const other = await open('other');
    expect(await other.list()).toEqual([]);
    expect(await other.isAlive(browserId)).toBe(false);
    await other.stop(browserId);
    expect(await evaluate('window.mark')).toBe(7);
  });

  must('rejects a listing that it cannot make', async () => {
    const blind = await open('blind');
    await expect(blind.list()).rejects.toThrow();
  });

  must('lets a sandbox outlive its hub, and the next hub adopt it', async () => {
    link.close();
    await runtime.close();
    runtime = await open('own', 'next');
    expect(await runtime.list()).toEqual([{ browserId, generation: 1 }]);
    await runtime.adopt(browserId);
    await runtime.adopt(browserId);
    await connect();
    expect(await evaluate('window.mark')).toBe(7);
    await visit('second', 'next');
  });

  must('ends the older generation when it starts a newer, which gets the profile', async () => {
    // The setter returns before Chromium has the cookie. The getter waits for it.
    expect(await evaluate('document.cookie = "user=ada"; document.cookie')).toBe('user=ada');
    const older = (await runtime.dial(browserId, 'screen')).on('error', () => {}).resume();
    await runtime.startGeneration(2);
    await expect.poll(() => older.readableEnded || older.destroyed).toBe(true);
    older.destroy();
    await connect();
    expect(link.hello.generation).toBe(2);
    expect(await runtime.list()).toEqual([{ browserId, generation: 2 }]);
    expect((await cdp('Network.getCookies', { urls: [SITE] })).cookies).toMatchObject([{ value: 'ada' }]);
  });

  must("runs a second sandbox, which takes a copy of the first's logins", async () => {
    await visit('third', 'next');
    await evaluate('localStorage.token = "t1"');
    let copy;
    try {
      await runtime.startGeneration(1, copyId);
      copy = await linkTo(copyId);
      const startCopy = async () => (command, params) => call(command, params, copy);
      const copied = await transferLogins(crypto.randomUUID(), undefined, { original: call, startCopy });
      expect(copied).toEqual({ cookies: 1, origins: 1, warnings: [] });
      await cdp('Page.navigate', { url: SITE }, copy);
      const shown = () => evaluate('[document.title, document.cookie, localStorage.token].join()', copy);
      await expect.poll(shown).toBe(`next for ${copyId},user=ada,t1`);
    } finally {
      copy?.close();
      await runtime.destroy(copyId);
    }
  });

  must('stops a sandbox, also twice', async () => {
    await call(shutDown, {});
    await runtime.stop(browserId);
    expect(await runtime.isAlive(browserId)).toBe(false);
    expect(await runtime.list()).toEqual([]);
    await expect(runtime.dial(browserId, 'worker')).rejects.toThrow();
    await runtime.stop(browserId);
  });

  must("keeps a stopped sandbox's log", async () => {
    expect(await runtime.logs(browserId, 100)).toContainEqual(expect.stringContaining('generation 2.'));
  });

  must('deletes the profile when it destroys a browser', async () => {
    await runtime.destroy(browserId);
    await runtime.startGeneration(3);
    await connect();
    expect((await cdp('Network.getCookies', { urls: [SITE] })).cookies).toEqual([]);
    await runtime.destroy(browserId);
    expect(await runtime.list()).toEqual([]);
  });

  const unknown = Object.keys(skip).filter((name) => !names.includes(name));
  if (unknown.length > 0) throw new Error(`The contract has no such case to skip: ${unknown.join('; ')}`);
}
