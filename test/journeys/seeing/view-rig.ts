import { createServer } from 'node:http';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import { createMasker } from '../../../src/worker/masking.ts';
import { createPageViews } from '../../../src/worker/view/page-views.ts';
import { launchOptions } from '../../harness/chromium.ts';

const WALKER = new URL('../../../dist/sandbox/walker.js', import.meta.url);
const limits = { actionTokens: 2000, snapshotTokens: 6000, targetWaitMs: 0 };

/** The view of one tab in a headless Chromium, with no hub or sandbox around it. Every host name is this machine. */
export function setUpViewRig() {
  const pages = new Map();
  const remembered = [];
  const masker = createMasker();
  const { add, addDraft } = masker.secrets;
  const noting = (keep) => (secret) => {
    if (remembered.at(-1) !== secret.value) remembered.push(secret.value);
    return keep(secret);
  };
  Object.assign(masker.secrets, { add: noting(add), addDraft: noting(addDraft) });
  const host = { refs: { next: 1 }, spec: { limits }, masker };
  const server = createServer((request, response) => {
    const html = pages.get(new URL(request.url, 'http://site').pathname);
    response.writeHead(html === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' });
    response.end(`<!doctype html>${html ?? ''}`);
  });
  const viewer = (seat = 'agent') => ({ seat, signal: new AbortController().signal });

  const rig = {
    remembered,
    viewer,
    /** The address of a new page. Another `site` puts it in another process. */
    serve(html, site = 'one.test') {
      const path = `/${pages.size}`;
      pages.set(path, html);
      return `http://${site}:${server.address().port}${path}`;
    },
    /** Loads a page, and gives what an agent would be told of it. */
    async open(html) {
      remembered.length = 0;
      await rig.page.goto(rig.serve(html));
      return rig.changes();
    },
    changes: async (options) => inner((await rig.view.changes(viewer(), options)).text),
    snapshot: async (options) => inner(await rig.view.snapshot(viewer(), options)),
    resolve: (query) => rig.view.resolve(query, viewer()),
    /** Runs a script in the page, and gives the diff. */
    async after(script, options) {
      await rig.page.evaluate(script);
      return rig.changes(options);
    },
  };

  beforeAll(async () => {
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    rig.browser = await chromium.launch(launchOptions('MAP *.test 127.0.0.1, MAP * ~NOTFOUND', ['--site-per-process']));
    rig.views = await createPageViews(host, WALKER);
    rig.page = await rig.browser.newPage({ viewport: { width: 1280, height: 720 } });
    rig.view = rig.views.of(rig.page);
  });
  afterAll(async () => {
    await rig.browser?.close();
    server.close();
  });
  return rig;
}

/** What is inside the fence. */
const inner = (text) => /<untrusted-page>\n([\s\S]*)\n<\/untrusted-page>/.exec(text)?.[1] ?? text;

export const withoutNumbers = (text) => text.replace(/\[ref=e\d+\]/g, '[ref]');

/** The first ref of `label`, such as `button "Pay"`, in a line that also holds `near`. */
export function refOf(text, label, near = '') {
  const line = text.split('\n').find((each) => each.includes(`${label} [ref=`) && each.includes(near));
  if (!line) throw new Error(`No ${label} near "${near}" in:\n${text}`);
  return /\[ref=(e\d+)\]/.exec(line.slice(line.indexOf(`${label} [ref=`)))[1];
}
