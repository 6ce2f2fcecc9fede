import { afterAll, afterEach, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { decodeOwnPng } from '../../../src/base/png.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { colourAt, openViewer } from '../../harness/viewer.ts';

export const PAPER = '#ffeecc';
export const FIELD = `<input aria-label="Note" autofocus oninput="tell('holds ' + this.value)">`;
const ROW_HEIGHT = 60;

// Each child of the body is one row, so that a viewer knows where to click without reading the page.
export const STYLE = `<style>
  html { background: ${PAPER} } body { margin: 0 }
  body > *, form > * { display: block; box-sizing: border-box; width: 400px; height: ${ROW_HEIGHT}px; margin: 0; border: 0 }
  script, style { display: none } form { height: auto }
</style><script>const tell = (text) => fetch('/tell?' + encodeURIComponent(text))</script>`;

/** One hub with the owner's default browser, for all the tests of a file. Pages report with `tell(text)`. */
export function sharedWheel({ tools = 'core,vnc,desktop,network' } = {}) {
  let pageTop = 0;
  let shade = 0;

  const rig = {
    /** What pages have told the site. */
    told: [],

    /** Resolves once the page is on the screen, since Chromium drops input until then. */
    async show(html) {
      const mark = `#0000${(++shade).toString(16).padStart(2, '0')}`;
      const corner = `<style>html::after { content: ''; position: fixed; right: 0; bottom: 0; padding: 20px; background: ${mark} }</style>`;
      const url = rig.site.page(STYLE + corner + html);
      await rig.agent.ok('browser_navigate', { url });
      const { directory } = rig.hub.services.screens;
      const screen = { kind: 'browser', id: rig.browserId, browser: { headless: false } };
      const capture = () => directory.withClient(screen, AbortSignal.timeout(30_000), (client) => client.capture());
      await vi.waitUntil(async () => colourAt(await capture(), { x: 1260, y: 780 }) === mark, 30_000);
      rig.told.length = 0;
      return url;
    },

    row: (index) => ({ x: 100, y: pageTop + ROW_HEIGHT * index + ROW_HEIGHT / 2 }),
    paper: { x: 600, y: 500 },
    heard: (text) => expect.poll(() => rig.told).toContain(text),

    json: async (name, args = {}) => JSON.parse(await rig.agent.ok(name, args)),
    paint: (colour) =>
      rig.agent.ok('browser_evaluate', {
        function: `() => { document.documentElement.style.background = '${colour}' }`,
      }),

    /** The colour of the page in a thumbnail, or the status of a refusal. */
    async thumbnail(path) {
      const response = await fetch(`${rig.hub.url}/api/browsers/${rig.browserId}/${path}`, {
        headers: rig.owner.headers,
      });
      if (!response.ok) return response.status;
      return colourAt(await decodeOwnPng(Buffer.from(await response.arrayBuffer())), { x: 300, y: 250 });
    },

    async watch(who = rig.owner, id = undefined) {
      const viewer = await openViewer(rig.hub, who, rig.browserId, id);
      onTestFinished(() => void viewer.close());
      return viewer;
    },

    screenApi: (who, method, what, body = undefined) =>
      who.api(method, `/api/vnc-proxy/${rig.browserId}/${what}`, body),
    status: async (who = rig.owner) => (await rig.screenApi(who, 'GET', 'status')).json,

    async drive(options = {}, who = rig.owner) {
      const viewer = await rig.watch(who);
      const reply = await rig.screenApi(who, 'POST', 'take-control', { viewer: viewer.id, ...options });
      expect(reply.status, reply.text).toBe(200);
      return viewer;
    },

    /** Resolves with the event that the agent's side hears. */
    async handBack(note = undefined, who = rig.owner) {
      expect((await rig.screenApi(who, 'POST', 'hand-back', { note })).status).toBe(200);
      return rig.events.at(-1);
    },

    /** A new person with whom the browser is shared. */
    async guest(name, level) {
      await rig.hub.addUser(name);
      const reply = await rig.owner.api('PUT', `/api/browsers/${rig.browserId}/shares/${name}`, { level });
      expect(reply.status, reply.text).toBe(200);
      return rig.hub.signIn(name);
    },

    async attach(hub) {
      Object.assign(rig, { hub, events: [], owner: await hub.signIn() });
      rig.agent = await hub.connect({ tools });
      hub.services.screens.control.onChange((event) => void rig.events.push(event));
    },
  };

  beforeAll(async () => {
    rig.site = await startSite({
      '/tell'(_request, _response, url) {
        rig.told.push(decodeURIComponent(url.search.slice(1)));
        return '';
      },
    });
    await rig.attach(await startHub({ sites: [rig.site] }));
    rig.browserId = (await rig.owner.api('GET', '/api/vnc-proxy/browser/status')).json.id;
    await rig.show('');
    const viewer = await openViewer(rig.hub, rig.owner);
    const frame = await viewer.client.capture();
    viewer.close();
    while (pageTop < frame.height && colourAt(frame, { x: 100, y: pageTop }) !== PAPER) pageTop++;
  });

  afterEach(async () => {
    const { control } = rig.hub.services.screens;
    const lease = await control.current(rig.browserId);
    if (lease) await control.end(lease, { why: 'handed_back' });
  });

  afterAll(async () => {
    await rig.hub?.close();
    await rig.site?.close();
  });

  return rig;
}
