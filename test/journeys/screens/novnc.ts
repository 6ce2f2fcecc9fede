import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { PACKAGE_ROOT } from '../../../src/base/installation.ts';
import { launchChromium, signInContext } from '../dashboard/person.ts';

// noVNC with nothing around it. It is never told to be watch-only, so whatever holds it back is the gateway.
const pageFor = (socketPath) => `<!doctype html><body style="margin: 0"><script type="module">
  import RFB from '/novnc/core/rfb.js';
  window.copied = [];
  window.rfb = new RFB(document.body, 'ws://' + location.host + '${socketPath}');
  rfb.qualityLevel = 9;
  rfb.addEventListener('clipboard', ({ detail }) => copied.push(detail.text));
  rfb.addEventListener('connect', () => { window.connected = true });
  rfb.addEventListener('disconnect', () => { window.connected = false });
</script>`;

/** A real noVNC for each name, signed in as the owner, on the rig's browser. */
export async function openNoVnc({ hub, browserId }, names) {
  const chrome = await launchChromium();
  onTestFinished(() => chrome.close());
  const context = await chrome.newContext({ viewport: { width: 1280, height: 800 } });
  const path = `/api/vnc-proxy/${browserId}/websockify`;
  const signature = createHmac('sha256', await signInContext(context, hub))
    .update(path)
    .digest('hex');
  await context.grantPermissions(['local-network-access']);
  await context.route('**/novnc/**', (route) =>
    route.fulfill({ path: join(PACKAGE_ROOT, 'node_modules/@novnc', new URL(route.request().url()).pathname) }),
  );

  async function open(name) {
    const id = `novnc-${name}`;
    const page = await context.newPage();
    const body = pageFor(`${path}?viewer=${id}&signature=${signature}`);
    await page.route('**/bare', (route) => route.fulfill({ contentType: 'text/html', body }));
    await page.goto(`${hub.url}/bare`);
    await page.waitForFunction('window.connected');
    return {
      id,
      page,
      click: ({ x, y }) => page.mouse.click(x, y),
      paste: (text) => page.evaluate((pasted) => rfb.clipboardPasteFrom(pasted), text),
      clipboard: () => page.evaluate('copied'),
      isConnected: () => page.evaluate('connected'),
      /** A chord of another keyboard layout, as pairs of `key` and `code`. */
      keys: (...chord) =>
        page.evaluate((pairs) => {
          const fire =
            (type) =>
            ([key, code]) =>
              document.querySelector('canvas').dispatchEvent(new KeyboardEvent(type, { key, code }));
          pairs.forEach(fire('keydown'));
          pairs.reverse().forEach(fire('keyup'));
        }, chord),
      colourAt: (point) =>
        page.evaluate(({ x, y }) => {
          const { data } = document.querySelector('canvas').getContext('2d').getImageData(x, y, 1, 1);
          return `#${[...data.slice(0, 3)].map((part) => part.toString(16).padStart(2, '0')).join('')}`;
        }, point),
    };
  }

  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await open(name)])));
}
