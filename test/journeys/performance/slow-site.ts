// Pages with planted causes. The server's delays and the scripts' loops give each figure a floor, however fast the machine.
import { setTimeout as delay } from 'node:timers/promises';
import { transformSync } from 'esbuild';
import { PNG } from 'pngjs';

export const PLANTED = { document: 200, stylesheet: 400, image: 600, startUp: 300, click: 350 };

/** Noise, since Chromium ignores a plain picture when it looks for the largest one. */
function picture(width, height) {
  const png = new PNG({ width, height });
  for (let at = 0; at < png.data.length; at++) png.data[at] = at % 4 === 3 ? 255 : (at * at) % 251;
  return PNG.sync.write(png);
}

export const served =
  (type, body, ms = 0, headers = {}) =>
  async (_, response) => {
    await delay(ms);
    response.writeHead(200, { 'content-type': type, 'content-length': Buffer.byteLength(body), ...headers }).end(body);
  };

/** Keeps the thread busy in the function that holds it. */
export const busy = (ms) => `for (const end = Date.now() + ${ms}; Date.now() < end; );`;

const CART = `function priceEveryItem() {
  ${busy(PLANTED.click)}
}
document.querySelector('#buy').onclick = function addToCart() {
  priceEveryItem();
  this.textContent = 'Added';
};
document.querySelector('#buy').ondblclick = priceEveryItem;`;
const cart = transformSync(CART, { minify: true, format: 'iife', sourcemap: true, sourcefile: 'src/cart.ts' });

const STYLE = '<style>body { margin: 0; font: 16px/20px sans-serif } img { display: block }</style>';

export const SLOW_PAGES = {
  '/hero.png': served('image/png', picture(600, 300), PLANTED.image, { 'cache-control': 'max-age=600' }),
  '/theme.css': served('text/css', `/*${'x'.repeat(4092)}*/`, PLANTED.stylesheet, { 'cache-control': 'max-age=600' }),
  '/later.js': served('text/javascript', ''),
  '/offer': served('text/plain', 'Sale', 700),
  '/start.js': served(
    'text/javascript',
    `function buildIndex() {\n  ${busy(PLANTED.startUp)}\n}\nfetch('/offer').then(function start() { buildIndex(); });`,
  ),
  '/cart.js': served('text/javascript', `${cart.code}//# sourceMappingURL=cart.js.map`),
  '/cart.js.map': served('application/json', cart.map),

  '/late-image': served(
    'text/html',
    `<!doctype html>${STYLE}<link rel=stylesheet href=/theme.css><script async src=/later.js></script>
    <h1>Boats</h1><img alt="Harbour" src=/hero.png width=600 height=300>`,
    PLANTED.document,
  ),
  '/shifting': `${STYLE}<div id=slot></div><main aria-label=Story style="height: 400px; background: #eee">Once upon a time</main>
    <script>fetch('/offer').then(() => { slot.style.height = '200px' })</script>`,
  '/unsized': `${STYLE}<img alt="Harbour" src=/hero.png><p style="height: 200px; background: #eee">Caption</p>`,
  '/busy': `${STYLE}<h1>Search</h1><script src=/start.js></script>`,
  '/shop': `${STYLE}<h1>Shop</h1><button id=buy>Buy</button><script src=/cart.js></script>`,
};
