import { once } from 'node:events';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

const bearer = (token) => (token ? { authorization: `Bearer ${token}` } : {});

/** A client that sends whatever it is told to. A refused connection rejects with the status and the hub's answer. */
async function connectRaw(url, token) {
  const socket = new WebSocket(url, { headers: bearer(token) });
  socket.on('unexpected-response', async (_, response) => {
    socket.emit('error', new Error(`${response.statusCode} ${Buffer.concat(await response.toArray())}`));
  });
  const closed = new Promise((resolve) => socket.once('close', (code, reason) => resolve(`${code} ${reason}`)));
  await once(socket, 'open');
  onTestFinished(() => socket.terminate());
  const heard = [];
  const replies = new Map();
  socket.on('error', () => {});
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    heard.push(message);
    replies.get(message.id)?.(message);
  });

  async function send(method, params = {}, sessionId = undefined) {
    const id = replies.size + 1;
    const replied = new Promise((resolve) => replies.set(id, resolve));
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    const { result, error } = await replied;
    if (error) throw new Error(error.message);
    return result;
  }

  async function attach(targetId) {
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    return Object.assign((method, params) => send(method, params, sessionId), { targetId, sessionId });
  }

  return {
    socket,
    closed,
    heard,
    send,
    attach,
    events: (method) => heard.filter((message) => message.method === method).map(({ params }) => params),
    /** The function that sends to a new tab, once that has loaded `url`. */
    async open(url) {
      const page = await attach((await send('Target.createTarget', { url })).targetId);
      const state = { expression: '[location.href, document.readyState].join()' };
      await expect.poll(async () => (await page('Runtime.evaluate', state)).result.value).toBe(`${url},complete`);
      return page;
    },
  };
}

/** One hub, site, agent and person for the tests of a file. Clients are closed when their test ends. */
export function setUpEndpoint(pages, settings = {}) {
  const rig = {
    address: (query = '') => `${rig.hub.url.replace('http', 'ws')}/cdp${query}`,
    raw: (token = rig.hub.token, url = rig.address()) => connectRaw(url, token),

    async playwright(url = undefined) {
      const browser = await chromium.connectOverCDP(url ?? rig.address(), { headers: bearer(!url && rig.hub.token) });
      onTestFinished(() => browser.close());
      return { browser, context: browser.contexts()[0] };
    },

    async puppeteer(url = undefined) {
      const headers = bearer(!url && rig.hub.token);
      const browser = await puppeteer.connect({ browserWSEndpoint: url ?? rig.address(), headers });
      onTestFinished(() => browser.disconnect());
      return browser;
    },

    summaries: async (action) => (await rig.hub.journal({ action })).map(({ summary }) => summary),

    async allClientsGone() {
      const count = async (action) => (await rig.hub.journal({ action, outcome: 'ok' })).length;
      await expect.poll(async () => (await count('cdp.connected')) - (await count('cdp.disconnected'))).toBe(0);
    },
  };
  beforeAll(async () => {
    rig.site = await startSite(pages);
    rig.hub = await startHub({ sites: [rig.site], settings });
    rig.agent = await rig.hub.connect();
    rig.owner = await rig.hub.signIn();
  });
  afterAll(async () => {
    await rig.hub.close();
    await rig.site.close();
  });
  return rig;
}
