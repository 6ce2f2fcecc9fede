import { afterAll, beforeAll, expect } from 'vitest';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';
import { bundlePage } from './bundle.ts';

const served = (type, body) => (_request, response) => {
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
};

const pageHtml = (name, options) => `<html lang=en><title>${name}</title>
<style>body { font: 16px sans-serif }</style><link rel=stylesheet href="/${name}.css">
<div id=root></div>
<script>window.options = ${JSON.stringify(options).replaceAll('<', '\\u003c')}</script>
<script type=module src="/${name}.js"></script>`;

/**
 * One hub, site and MCP client for a file's tests. The client has the default tools.
 *
 * A page is a module in `pages/`. It reads `window.options`, mounts its library in `#root` and, once that is ready,
 * sets `window.model` to a function that returns the library's own state.
 */
export function setUpGallery(settings = {}) {
  const gallery = {
    /** The text of a call of `browser_TOOL` that must succeed. */
    ok: (tool, args = {}) => gallery.agent.ok(`browser_${tool}`, args),
    /** The text of a call of `browser_TOOL` that must fail. */
    fails: (tool, args = {}) => gallery.agent.fails(`browser_${tool}`, args),

    /** Serves a module of `pages/` as `/NAME.js` and `/NAME.css`. A page's web worker needs this before `open`. */
    async serve(name) {
      const { script, style } = await bundlePage(name);
      gallery.site.page(served('text/javascript', script), `/${name}.js`);
      gallery.site.page(served('text/css', style), `/${name}.css`);
    },

    /** Opens a page, waits for its model, and returns its snapshot. */
    async open(name, options = {}) {
      await gallery.serve(name);
      await gallery.ok('navigate', { url: gallery.site.page(pageHtml(name, options)), snapshot: false });
      await expect
        .poll(() => gallery.value('typeof window.model'), { message: `${name} did not start` })
        .toBe('function');
      return gallery.ok('snapshot');
    },

    /** The value of an expression in the page. It comes by way of the site, so no limit on replies cuts it short. */
    async value(expression) {
      const chunks = [];
      const url = gallery.site.page(async (request) => {
        for await (const chunk of request) chunks.push(chunk);
        return '';
      });
      const body = `JSON.stringify({ value: await (${expression}) })`;
      const send = `async () => { await fetch('${url}', { method: 'POST', body: ${body} }) }`;
      await gallery.ok('evaluate', { function: send, snapshot: false });
      return JSON.parse(Buffer.concat(chunks).toString()).value;
    },

    /** What the library itself holds. */
    model: (...args) => gallery.value(`window.model(...${JSON.stringify(args)})`),
  };
  beforeAll(async () => {
    gallery.site = await startSite();
    gallery.hub = await startHub({ sites: [gallery.site], settings });
    gallery.agent = await gallery.hub.connect();
  });
  afterAll(async () => {
    await gallery.hub?.close();
    await gallery.site?.close();
  });
  return gallery;
}
