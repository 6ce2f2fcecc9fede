import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { chromium } from 'playwright-core';
import { launchOptions } from '../../harness/chromium.ts';

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const PATIENCE_MS = 30_000;

const require = createRequire(import.meta.url);
const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

/** Chromium reports each refused API call, and a cut connection, as an error. The pages show those themselves. */
const EXPECTED = /^Failed to load resource|^WebSocket connection to|^Failed (while connected|when connecting)/;

/** The Chromium that people use in tests. It can resolve no name, so it reaches loopback alone. */
export function launchChromium() {
  return chromium.launch(launchOptions());
}

/** Gives a Playwright context a session's cookie and key, without the time that loading the dashboard takes. */
export async function signInContext(context, hub, name = 'owner') {
  const { location } = (await context.request.get(await hub.signInLink(name), { maxRedirects: 0 })).headers();
  const key = location.split('#session_key=')[1];
  const page = await context.newPage();
  await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '' }));
  await page.goto(hub.url);
  await page.evaluate((value) => localStorage.setItem('session-key', value), key);
  await page.close();
  return key;
}

/** A person at the dashboard, signed in as `name` unless that is null. The other options are Playwright's. */
export async function openDashboard(chrome, hub, { name = 'owner', ...options } = {}) {
  // With motion, axe would judge colours in mid-transition.
  const usual = { baseURL: hub.url, locale: 'en-GB', reducedMotion: 'reduce', ...DESKTOP };
  const context = await chrome.newContext({ ...usual, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  /** Console errors, which include each breach of the content security policy, and calls to other hosts. */
  const problems = [];
  context.on('console', (line) => line.type() === 'error' && !EXPECTED.test(line.text()) && problems.push(line.text()));
  context.on('weberror', (failure) => problems.push(failure.error().stack));
  context.on('response', (response) => response.status() === 500 && problems.push(`500 from ${response.url()}`));
  context.on('request', (request) => {
    const foreign = !request.isNavigationRequest() && !request.url().startsWith('data:');
    if (foreign && new URL(request.url()).origin !== hub.url) problems.push(`Loaded ${request.url()}`);
  });
  const key = name && (await signInContext(context, hub, name));
  const page = await context.newPage();
  const named = (role, scope) => (label) => scope.getByRole(role, { name: label, exact: typeof label === 'string' });

  return {
    page,
    context,
    problems,
    /** The options that make a call of `context.request` this person's. */
    asSession: { headers: { origin: hub.url, 'wheelhouse-session-key': key } },
    button: named('button', page),
    link: named('link', page),
    heading: named('heading', page),
    field: (label) => page.getByLabel(label, { exact: true }),
    /** Resolves once the text is visible. */
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** Presses a button of the open dialog. */
    confirm: (label) => named('button', page.getByRole('dialog'))(label).click(),

    async choose(menu, item) {
      await named('button', page)(menu).click();
      await named('menuitem', page)(item).click();
    },

    /** What axe finds wrong with the page as it is now; with `rules`, by those alone. */
    async violations(rules = undefined) {
      if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
      const { violations } = await page.evaluate(
        (runOnly) => window.axe.run({ runOnly, preload: false, resultTypes: ['violations'] }),
        rules,
      );
      return violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
      );
    },

    close: () => context.close(),
  };
}

/** The live screen on a person's page. Places are fractions of its width and height. */
export function screenOf({ page }) {
  const canvas = page.locator('canvas:not([style*="fixed"])');
  return {
    canvas,

    async connected() {
      await canvas.waitFor();
      await page.getByText('Connecting to the screen').waitFor({ state: 'hidden' });
    },

    /** `red`, `green`, `blue`, `white` or `black`, allowing for JPEG. The pointer rests in the middle, so not there. */
    colour: () =>
      canvas.evaluate((element) => {
        const { data } = element.getContext('2d').getImageData(element.width * 0.3, element.height * 0.8, 1, 1);
        const bits = [...data.slice(0, 3)].map((value) => Number(value > 127)).join('');
        return { 100: 'red', '010': 'green', '001': 'blue', 111: 'white', '000': 'black' }[bits];
      }),

    /** Red, green and blue at a pixel of the remote screen. */
    colourAt: (x, y) =>
      canvas.evaluate(
        (element, at) =>
          element
            .getContext('2d')
            .getImageData(...at, 1, 1)
            .data.slice(0, 3)
            .join(),
        [x, y],
      ),

    async press(x, y, how = 'click', options = {}) {
      const { width, height } = await canvas.boundingBox();
      await canvas[how]({ position: { x: x * width, y: y * height }, ...options });
    },
  };
}
