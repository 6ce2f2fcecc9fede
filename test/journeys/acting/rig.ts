import { afterAll, afterEach, beforeAll } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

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

/** One hub, site and agent for a file's tests. The wait for a target is short, so that refusals come quickly. */
export function setUpRig(settings = {}) {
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
    rig.hub = await startHub({
      sites: [rig.site],
      settings: { ...settings, limits: { target_wait: '300ms', ...settings.limits } },
    });
    rig.agent = await rig.hub.connect({ tools: 'core,unified,vision' });
  });
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    const { runtime } = rig.hub.services.browsers;
    for (const { browserId } of await runtime.list()) console.error(await runtime.logs(browserId, 20));
  });
  afterAll(async () => {
    await rig.hub?.close();
    await rig.site?.close();
  });
  return rig;
}
