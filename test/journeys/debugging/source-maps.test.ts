import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { buildSync } from 'esbuild';
import { createServer, build as viteBuild } from 'vite';
import { afterAll, expect, test } from 'vitest';
import { startSite } from '../../harness/site.ts';
import { setUpRig } from '../acting/rig.ts';

const rig = setUpRig({ policy: [{ request: 'POST /pay', decision: 'deny' }] });

const CART = `// Types and comments move every line.
interface Item { price: number }

class Basket {
  items?: Item[];
  total(): number {
    return sumPrices(this.items!);
  }
}
function sumPrices(items: Item[]): number {
  console.log('summing');
  if (!items) throw new RangeError('no items');
  return items.length + sumPrices(items.slice(1));
}
export const checkOut = () => new Basket().total() + new Basket().total();
`;
const MAIN = `import { checkOut } from './cart.ts';

Object.assign(globalThis, { checkOut });
try { checkOut(); } catch (error) { console.error('caught', error); }
checkOut();
`;
/** Bundlers point at `new`, or at the class after it. */
const THROWN_AT = /at sumPrices \(\S*src\/cart\.ts:12:2[15]\)\n +at Basket\.total \(\S*src\/cart\.ts:7:12\)/;

const root = realpathSync(mkdtempSync(join(tmpdir(), 'wheelhouse-app-')));
mkdirSync(join(root, 'src'));
writeFileSync(join(root, 'src/cart.ts'), CART);
writeFileSync(join(root, 'src/main.ts'), MAIN);
writeFileSync(join(root, 'index.html'), '<script type="module" src="/src/main.ts"></script>');
afterAll(() => rmSync(root, { recursive: true }));

let builds = 0;

function serve(path, body, headers = {}) {
  const type = { 'content-type': path.endsWith('.js') ? 'text/javascript' : 'application/json' };
  return rig.site.page((_, response) => void response.writeHead(200, { ...type, ...headers }).end(body), path);
}

function bundle(sourcemap, more = {}) {
  const path = `/app-${++builds}.js`;
  const options = { absWorkingDir: root, entryPoints: ['src/main.ts'], outfile: basename(path), write: false };
  const { outputFiles } = buildSync({ ...options, bundle: true, minify: true, sourcemap, ...more });
  const textOf = (extension) => outputFiles.find((file) => file.path.endsWith(extension))?.text;
  return { path, code: textOf('.js'), map: textOf('.map'), tag: `<script src="${path}"></script>` };
}

function served(sourcemap = 'linked') {
  const built = bundle(sourcemap);
  serve(built.path, built.code);
  serve(`${built.path}.map`, built.map);
  return built;
}

/** A bundle whose comment names `address` as its map. */
function pointingAt(address) {
  const built = bundle('external');
  serve(built.path, `${built.code}//# sourceMappingURL=${address}`);
  return built;
}

const read = (args) => rig.agent.ok('browser_console_messages', args);

async function consoleOf(html) {
  await rig.open(html);
  let text = '';
  await expect.poll(async () => (text = await read())).toContain('Uncaught');
  return text;
}

test("maps esbuild's minified stack traces and names, and fetches the map only for the first read", async () => {
  const { path, tag } = served();
  const fetches = () => rig.site.requests.filter((request) => request === `GET ${path}.map`).length;
  await rig.open(`${tag}<script>onoffline = () => console.warn('went offline')</script>`);
  expect(fetches()).toBe(0);
  const text = await read();
  expect(text).toContain('[info] summing @ src/cart.ts:11');
  expect(text).toMatch(new RegExp(`caught RangeError: no items\\n +${THROWN_AT.source}[^]* @ src/main.ts:4`));
  expect(text).toMatch(new RegExp(`Uncaught RangeError: no items\\n +${THROWN_AT.source}\\n +at checkOut `));
  expect(await read()).toBe(text);
  expect(fetches()).toBe(1);
  expect(await rig.agent.ok('browser_network_requests', { static: true })).not.toContain('.map');
  await rig.open('<p>Another page');
  expect(await read({ all: true })).toMatch(THROWN_AT);
});

test('finds a map that is inline, named by a header, in an inline script or in evaluated code', async () => {
  const byHeader = bundle('external');
  serve(byHeader.path, byHeader.code, { SourceMap: 'by-header.map' });
  serve('/by-header.map', `)]}'\n${byHeader.map}`);
  const { code } = bundle('inline');
  const pages = [
    served('inline').tag,
    byHeader.tag,
    `<script>0</script>\n<p>Before</p><script>${code}</script><script>0</script>`,
    `<script>eval(${JSON.stringify(`${code}//# sourceURL=webpack-internal:///(app)/./main.js`)})</script>`,
  ];
  for (const html of pages) expect.soft(await consoleOf(html), html.slice(0, 60)).toMatch(THROWN_AT);
});

test("maps a worker's script, and one in a frame from another site", async () => {
  await rig.open(`<script>worker = new Worker('${served().path}')</script>`);
  await expect.poll(read).toMatch(/summing @ src\/cart\.ts:11/);
  expect(await consoleOf(`<iframe src="${rig.elsewhere(served().tag)}"></iframe>`)).toMatch(THROWN_AT);
});

test("maps Vite's production build and its development server", async () => {
  const config = { root, configFile: false, logLevel: 'silent' };
  const { output } = await viteBuild({ ...config, build: { sourcemap: true, write: false } });
  const page = output.find(({ fileName }) => fileName === 'index.html');
  for (const { fileName, code, source } of output) serve(`/${fileName}`, code ?? source);
  expect(await consoleOf(page.source)).toMatch(THROWN_AT);

  const vite = await createServer({ ...config, server: { middlewareMode: true, ws: false, watch: null } });
  try {
    for (const path of ['/src/main.ts', '/src/cart.ts']) rig.site.page(vite.middlewares, path);
    expect(await consoleOf('<script type="module" src="/src/main.ts"></script>')).toMatch(THROWN_AT);
  } finally {
    await vite.close();
  }
});

test('does not use the map of a newer build', async () => {
  const { path, tag } = served();
  await rig.open(tag);
  const rebuilt = bundle('linked', { banner: { js: '// new\n' } });
  serve(path, rebuilt.code);
  serve(`${path}.map`, rebuilt.map);
  const text = await read();
  expect(text).toContain('is of a newer build than the page runs');
  expect(text).not.toContain('cart.ts');
});

test('says why a map is not used, and keeps the trace as it was', async () => {
  const sections = [{ offset: { line: 2e9, column: 0 }, map: { version: 3, sources: [], mappings: '' } }];
  const cases = [
    ['/missing.map', 'answered with status 404'],
    [serve('/page.map', '<h1>Welcome</h1>'), 'is not a valid one'],
    [serve('/far.map', JSON.stringify({ version: 3, sections })), 'is not a valid one'],
    [serve('/huge.map', ' '.repeat(26 * 1024 ** 2)), 'is larger than 25 MB'],
    ['webpack://app/main.map', 'has no web address'],
  ];
  for (const [address, why] of cases) {
    const { path, tag } = pointingAt(address);
    const text = await consoleOf(tag);
    expect.soft(text).toContain(`The source map of ${path.slice(1)} ${why}`);
    expect.soft(text).toContain(`${rig.site.url(path)}:1:`);
  }
});

test("keeps to a page's CSP, under which an inline map still works", async () => {
  const policy = `<meta http-equiv=content-security-policy content="connect-src 'none'">`;
  expect(await consoleOf(policy + served().tag)).toContain("forbidden by the page's Content-Security-Policy");
  expect(await consoleOf(policy + served('inline').tag)).toMatch(THROWN_AT);
});

test('fetches nothing past the egress rules, also by a redirect, nor what a page only logs', async () => {
  const closed = await startSite();
  const redirectTo = (location) => rig.site.page((_, response) => void response.writeHead(302, { location }).end());
  try {
    for (const address of [closed.url('/app.map'), redirectTo(closed.url('/app.map'))]) {
      expect(await consoleOf(pointingAt(address).tag)).toContain('blocked by the egress rules');
    }
    expect(closed.connections()).toBe(0);
  } finally {
    await closed.close();
  }
  await rig.open(`<script>console.error('Error\\n    at run (${rig.site.url('/logged.js')}:1:1)')</script>`);
  await read();
  expect(rig.site.requests.filter((request) => /logged/.test(request))).toEqual([]);
});

test('reads the console during a dialog, and maps it afterwards without stopping at `debugger`', async () => {
  await rig.open(
    `${served().tag}<script>setInterval(() => { debugger })</script><button onclick="alert(1)">Go</button>`,
  );
  await rig.agent.call('browser_click', { target: 'button' });
  expect(await read()).toContain('the page is not answering');
  await rig.agent.ok('browser_handle_dialog', { accept: true });
  expect(await read()).toMatch(THROWN_AT);
  expect(await rig.value('1 + 1')).toBe(2);
});

test('uses only inline maps while a rule restricts GET requests, since a redirect could pass it', async () => {
  const owner = await rig.hub.signIn();
  const added = await owner.api('POST', '/api/rules', {
    name: 'Held',
    scope: 'account',
    action: 'request',
    requests: ['GET /held/*'],
    decision: 'deny',
  });
  expect(added.status, added.text).toBe(200);
  const redirect = rig.site.page((_, response) => void response.writeHead(302, { location: '/held/app.map' }).end());
  expect(await consoleOf(pointingAt(redirect).tag)).toContain('while a rule restricts GET requests');
  expect(rig.site.requests).not.toContain('GET /held/app.map');
  expect(await consoleOf(served('inline').tag)).toMatch(THROWN_AT);

  // Saving a document that is not HTML would use the same kind of request.
  const plain = (_, response) => void response.writeHead(200, { 'content-type': 'text/plain' }).end('Minutes');
  await rig.agent.ok('browser_navigate', { url: rig.site.page(plain) });
  expect(await rig.agent.fails('browser_files', { action: 'save_page' })).toContain('would request it again');
});
