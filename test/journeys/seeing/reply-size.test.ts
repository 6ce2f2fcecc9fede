import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

// Noise compresses worse than any photograph.
const NOISE = `<body style="margin: 0"><canvas width="1280" height="1900" style="display: block"></canvas><script>
  const context = document.querySelector('canvas').getContext('2d');
  const image = context.createImageData(1280, 1900);
  for (let at = 0, seed = 1; at < image.data.length; at++) {
    seed = Math.imul(seed, 1664525) + 1013904223;
    image.data[at] = at % 4 === 3 ? 255 : seed >>> 24;
  }
  context.putImageData(image, 0, 0);
</script>`;

let site, hub, agent;
beforeAll(async () => {
  site = await startSite({ '/': NOISE, '/plain': '<h1>Plain</h1>' });
  hub = await startHub({ sites: [site] });
  agent = await hub.connect({ tools: 'core,desktop' });
  await agent.ok('browser_navigate', { url: site.url() });
});
afterAll(async () => {
  await hub?.close();
  await site?.close();
});

async function underLimit(name, args = {}, by = agent) {
  const reply = await by.call(name, args);
  expect(reply.isError, reply.text).toBe(false);
  expect(Buffer.byteLength(JSON.stringify([reply.text, reply.images]))).toBeLessThan(1_000_000);
  return reply;
}

const savedIn = (text) => [...text.matchAll(/Saved "?(page-[\w-]+\.png)/g)].map(([, name]) => name);

async function storedPng(name) {
  const [link] = /http\S+$/.exec(await agent.ok('browser_files', { action: 'link', name }));
  return PNG.sync.read(Buffer.from(await (await fetch(link)).arrayBuffer()));
}

test('a screenshot of the viewport is compressed at its own size', async () => {
  const { text, images } = await underLimit('browser_take_screenshot');
  expect(images).toMatchObject([{ mimeType: 'image/jpeg', data: expect.stringMatching(/^\/9j\//) }]);
  expect(text).not.toContain('Shown at');
  expect(savedIn(text)).toHaveLength(1);
});

test('a screenshot of the full page is scaled down, and its saved file is complete and readable', async () => {
  const { text, images } = await underLimit('browser_take_screenshot', { fullPage: true });
  expect(images).toHaveLength(1);
  expect(text).toMatch(/Shown at \d\d%/);
  const [name] = savedIn(text);
  expect(await storedPng(name)).toMatchObject({ height: 1900 });
  expect((await underLimit('browser_files', { action: 'read', name })).images).toHaveLength(1);
});

test('the screenshots of a batch share the size limit, and none is lost', async () => {
  const steps = Array(3).fill({ tool: 'browser_take_screenshot' });
  const { text, images } = await underLimit('browser_batch', { steps });
  expect(images).toHaveLength(3);
  expect(savedIn(text)).toHaveLength(3);
});

test('a read-only token gets the picture, and saves nothing', async () => {
  const reader = await hub.connect({ token: await hub.tokenFor('owner', { readOnly: true }) });
  const { text, images } = await underLimit('browser_take_screenshot', {}, reader);
  expect(images).toHaveLength(1);
  expect(text).not.toMatch(/saved/i);
});

test('a picture of the screen is scaled down, and says by how much', async () => {
  const { json, images } = await underLimit('desktop_screenshot');
  const { width } = PNG.sync.read(Buffer.from(images[0].data, 'base64'));
  expect(width).toBeLessThan(json.width);
  expect(width * json.screen_pixels_per_image_pixel).toBeCloseTo(json.width);
});

test('a screenshot that fits stays a PNG, and makes no file', async () => {
  await agent.ok('browser_navigate', { url: site.url('/plain') });
  const { text, images } = await underLimit('browser_take_screenshot');
  expect(images).toMatchObject([{ mimeType: 'image/png' }]);
  expect(savedIn(text)).toEqual([]);
});
