import { afterAll, afterEach, beforeAll } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { startWorker } from '../../harness/worker.ts';

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const ENDPOINTS = {
  '/slow': async (_request, _response, url) => {
    await pause(Number(url.searchParams.get('ms') ?? 300));
    return url.searchParams.get('say') ?? 'done';
  },
  '/never': () => {},
  '/stream': (_request, response, url) => {
    response.writeHead(200, {
      'content-type': url.searchParams.get('type') ?? 'text/plain',
      'cache-control': 'no-store',
    });
    response.write('data: first\n\n'.repeat(200));
  },
  '/echo': (_request, _response, url) => `<title>Echo</title><h1>Got ${url.searchParams}</h1>`,
};

/** The wait for a target is short, so that refusals come quickly. */
const withShortWait = (settings) => ({ ...settings, limits: { target_wait: '300ms', ...settings.limits } });

function createRig() {
  const rig = {
    /** Opens a page with this HTML and returns the reply. */
    open: (html, args = {}) => rig.agent.ok('browser_navigate', { url: rig.site.page(html), ...args }),
    /** The value of an expression in the page. */
    async value(expression, args = {}) {
      const reply = await rig.agent.ok('browser_evaluate', {
        function: `() => ${expression}`,
        snapshot: false,
        ...args,
      });
      return JSON.parse(/<untrusted-page>\n(.*)\n/.exec(reply)[1]);
    },
    /** An address of the same site that a browser takes for another. */
    elsewhere: (html) => rig.site.page(html).replace('127.0.0.1', 'localhost'),
  };
  beforeAll(async () => {
    rig.site = await startSite(ENDPOINTS);
  });
  afterAll(() => rig.site?.close());
  return rig;
}

/** A site and an agent for a file whose tests need no hub: no policy, stored files, accounts, journal or sleep. */
export function setUpWorkerRig(settings = {}) {
  const rig = createRig();
  let worker;
  // No other file is likely to have these settings.
  let keepBrowser = Object.keys(settings).length === 0;
  beforeAll(async () => {
    worker = await startWorker({ sites: [rig.site], settings: withShortWait(settings) });
    rig.agent = worker.agent;
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    keepBrowser = false;
    console.error(await worker.logs(20));
  });
  afterAll(() => worker?.close({ keepBrowser }));
  return rig;
}

/** The same with a hub of the file's own, as `rig.hub`. */
export function setUpRig(settings = {}) {
  const rig = createRig();
  beforeAll(async () => {
    rig.hub = await startHub({ sites: [rig.site], settings: withShortWait(settings) });
    rig.agent = await rig.hub.connect({ tools: 'core,unified,vision' });
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    const { runtime } = rig.hub.services.browsers;
    for (const { browserId } of await runtime.list()) console.error(await runtime.logs(browserId, 20));
  });
  afterAll(() => rig.hub?.close());
  return rig;
}
