import { readFileSync } from 'node:fs';
import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';
import { launchChromium, openDashboard, PHONE, screenOf } from './person.ts';
import { startShop } from './shop.ts';

const [shop, intranet, chrome] = await Promise.all([
  startShop(),
  startSite({ '/': '<h1>Intranet</h1>' }),
  launchChromium(),
]);
let hub = await startHub({ sites: [shop] });
let agent = await hub.connect();
const owner = await openDashboard(chrome, hub, { permissions: ['clipboard-read', 'clipboard-write'] });
const screen = screenOf(owner);

const paint = (colour) =>
  agent.ok('browser_navigate', { url: shop.page(`<body style="background:${colour}">`, `/${colour}`) });
const evaluate = (expression) => agent.ok('browser_evaluate', { function: `() => ${expression}` });
const browserNamed = async (name) => (await hub.api('GET', `/api/browsers/${name}`)).json;
const tab = (name) => owner.page.getByRole('tab', { name }).click();

await paint('white');
const { id } = await browserNamed('default');
const path = `/browsers/${id}`;

afterEach(async ({ task }) => {
  if (task.result.state === 'fail') await owner.context.request.post(`/api/vnc-proxy/${id}/hand-back`, owner.asSession);
  expect(owner.problems.splice(0)).toEqual([]);
});
afterAll(() => Promise.all([chrome.close(), hub.close(), shop.close(), intranet.close()]));

async function another(options) {
  const person = await openDashboard(chrome, hub, options);
  onTestFinished(async () => {
    await person.close();
    expect(person.problems).toEqual([]);
  });
  return person;
}

async function takeTheWheel(person) {
  await screenOf(person).connected();
  await person.button('Take the wheel').click();
  await person.button('Clipboard').waitFor();
}

async function handBack(person) {
  await person.button('Hand back').click();
  await person.confirm('Hand back');
  await person.sees('The agent has the wheel');
}

describe('watching', () => {
  test("the list leads to the live view, which shows the page's pixels change", async () => {
    await owner.page.goto('/');
    await expect.poll(() => owner.page.locator('li img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    await owner.link('default').click();
    await screen.connected();
    await paint('red');
    await expect.poll(() => screen.colour()).toBe('red');
    await paint('blue');
    await expect.poll(() => screen.colour()).toBe('blue');
    await owner.sees(shop.url('/blue'));
  });

  test('when the hub restarts, the page says so, and the screen and timeline come back by themselves', async () => {
    await owner.page.goto(path);
    await screen.connected();
    const { dataDir, url } = hub;
    await hub.close({ leaveRunning: true });
    await owner.sees('The hub does not answer.');
    hub = await startHub({ sites: [shop], dataDir, settings: { port: Number(new URL(url).port) } });
    agent = await hub.connect();
    await paint('lime');
    await expect.poll(() => screen.colour()).toBe('green');
    await owner.sees(shop.url('/lime'));
    await expect.poll(() => owner.page.getByText('The hub does not answer.').count()).toBe(0);
  });

  test('the standalone viewer shows the default browser', async () => {
    await paint('red');
    await owner.page.goto('/api/vnc-proxy/browser/vnc.html');
    await expect.poll(() => screen.colour()).toBe('red');
  });

  test('a private handoff is private in the standalone viewer too, with no way to untick it', async () => {
    const asked = agent.ok('ask_human', { action: 'handoff', reason: 'Please pay' });
    await expect.poll(() => hub.services.requests.records.pendingHandoffs(id)).toHaveLength(1);
    await owner.page.goto('/api/vnc-proxy/browser/vnc.html');
    await takeTheWheel(owner);
    await owner.sees('You have the wheel, in private');
    expect(await owner.field('Private').isDisabled()).toBe(true);
    await handBack(owner);
    await asked;
  });

  test('a shared browser can be watched, is blanked by a private takeover, and is gone when the share ends', async () => {
    await hub.addUser('kim');
    await paint('blue');
    await owner.page.goto(`${path}?tab=sharing`);
    await owner.field('Account').fill('kim');
    await owner.button('Share').click();
    await owner.field('What kim may do').waitFor();

    const kim = await another({ name: 'kim' });
    await kim.page.goto(path);
    await expect.poll(() => screenOf(kim).colour()).toBe('blue');
    await expect.poll(() => kim.button('Take the wheel').count()).toBe(0);
    await expect.poll(() => kim.page.getByRole('tab').allInnerTexts()).toEqual(['Timeline', 'Videos', 'Files']);

    await owner.field('Private').check();
    await takeTheWheel(owner);
    await kim.sees('owner has the wheel, in private');
    await expect.poll(() => screenOf(kim).colour()).toBe('black');
    await handBack(owner);

    await owner.button('Stop sharing with kim').click();
    await kim.sees('No such browser');
  });
});

describe('driving', () => {
  const notes = () => evaluate('document.querySelector("textarea").value');

  test('the wheel survives a reload, and copy and paste cross both ways in any script', async () => {
    await agent.ok('browser_navigate', { url: shop.url('/shop/desk') });
    await owner.page.goto(path);
    await takeTheWheel(owner);
    expect(await agent.fails('browser_press_key', { key: 'a' })).toContain('human_in_control');
    await owner.page.reload();
    await owner.button('Clipboard').waitFor();

    const { keyboard } = owner.page;
    await screen.press(0.15, 0.6);
    await owner.page.evaluate(() => navigator.clipboard.writeText('舵輪 ñ'));
    await keyboard.press('Control+v');
    await expect.poll(() => agent.ok('browser_snapshot')).toContain('舵輪 ñ');
    await keyboard.type(' ok');
    await keyboard.press('Control+a');
    await keyboard.press('Control+c');
    await expect.poll(() => owner.page.evaluate(() => navigator.clipboard.readText())).toBe('舵輪 ñ ok');

    await keyboard.press('F8');
    expect(await owner.page.evaluate(() => document.activeElement.textContent)).toContain('Keyboard');
    await owner.button('Clipboard').click();
    await owner.sees('舵輪 ñ ok');
    await owner.field('To the screen').fill('שלום');
    await owner.confirm('Paste into the page');
    await expect.poll(() => agent.ok('browser_snapshot')).toContain('שלום');
    await handBack(owner);
  });

  test('a person gives the page a file from their device, and fetches a download', async () => {
    await agent.ok('browser_navigate', { url: shop.url('/shop/desk') });
    await owner.page.goto(path);
    await takeTheWheel(owner);
    await screen.press(0.5, 0.6);
    const [chooser] = await Promise.all([
      owner.page.waitForEvent('filechooser'),
      owner.button('Choose from this device').click(),
    ]);
    await chooser.setFiles({ name: 'manifest é.txt', mimeType: 'text/plain', buffer: Buffer.from('two anchors') });
    await owner.page.getByText('The page asks for a file').waitFor({ state: 'detached' });

    await screen.press(0.85, 0.6);
    const [download] = await Promise.all([owner.page.waitForEvent('download'), owner.link('Save the file').click()]);
    expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
      'packing list.txt',
      'three fenders',
    ]);
    await handBack(owner);
    expect(await evaluate('window.attached')).toContain('manifest é.txt: two anchors');

    await tab('Files');
    await owner.button('Delete manifest é.txt').click();
    await owner.confirm('Delete');
    await expect
      .poll(() => owner.page.getByRole('list', { name: 'Files' }).getByRole('link').allInnerTexts())
      .toEqual(['packing list.txt']);
  });

  test('on a phone, a tap picks the field and the box under the screen types into it', async () => {
    await agent.ok('browser_navigate', { url: shop.url('/shop/desk') });
    const phone = await another(PHONE);
    await phone.page.goto(path);
    await takeTheWheel(phone);
    // Zoomed in, as it starts on a phone, a tap takes another way to the screen than when it is fitted.
    await screenOf(phone).press(0.3, 0.4, 'tap');
    await phone.field('Text to type into the page').fill('Zoomed. ');
    await phone.button('Type').tap();
    await expect.poll(() => agent.ok('browser_snapshot')).toContain('Zoomed.');
    await phone.button('Press Tab').tap();
    await phone.button('Fit the screen').tap();
    // The canvas shrinks a frame later, and a tap is placed by its size.
    const canvasWidth = async () => (await screenOf(phone).canvas.boundingBox()).width;
    await expect.poll(canvasWidth).toBeLessThanOrEqual(phone.page.viewportSize().width);
    await screenOf(phone).press(0.15, 0.6, 'tap');
    await phone.field('Text to type into the page').fill('Ahoy @ 港!?');
    await phone.button('Type').tap();
    await phone.button('Press Backspace').tap();
    await handBack(phone);
    await expect.poll(notes).toContain('"Zoomed. Ahoy @ 港!"');
  });
});

describe('managing', () => {
  test('an admin allows a blocked address with one click, and blocks it again', async () => {
    const address = `127.0.0.1:${intranet.port}`;
    await owner.page.goto(path);
    expect(await agent.fails('browser_navigate', { url: intranet.url() })).toContain('egress_blocked');
    await owner.button(`Allow for this browser: ${address}`).click();
    await owner.sees('Now allowed');
    expect(await agent.ok('browser_navigate', { url: intranet.url() })).toContain('Intranet');

    await tab('Settings');
    await owner.button(`Block ${address} again`).click();
    await expect.poll(async () => (await browserNamed(id)).allowed_addresses).toEqual([]);
  });

  test('an admin sees each process with its pid and memory, stops one, and starts it again', async () => {
    const [{ parts }] = (await (await hub.signIn()).api('GET', '/api/admin/browsers')).json.items;
    const { pid } = parts.find((part) => part.name === 'chromium');
    await owner.page.goto('/admin');
    await owner.page.getByRole('row', { name: new RegExp(`^Chromium .*\\b${pid}\\b.* MB .*%`) }).waitFor();
    await owner.button('Stop Window manager of default').click();
    await owner.sees('Window manager stopped');
    await owner.button('Start Window manager of default').click();
    await expect.poll(async () => (await browserNamed(id)).health).toBe('green');
  });

  test('a stopped browser says why, replays its run step by step, and wakes with new settings', async () => {
    const hasThumbnail = async () => {
      const [last] = (await hub.journal({ browser_id: id, kind: 'call' })).slice(-1);
      return (await hub.api('GET', `/api/browsers/${id}/thumbnails`)).json.items.some(
        ({ entry_id }) => entry_id === last.id,
      );
    };
    const replayedColour = () =>
      owner.page.getByAltText(/^The screen after/).evaluate(async (image) => {
        await image.decode();
        const pixels = new OffscreenCanvas(1, 1).getContext('2d');
        pixels.drawImage(
          image,
          -image.naturalWidth / 4,
          -image.naturalHeight / 2,
          image.naturalWidth,
          image.naturalHeight,
        );
        return pixels.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
      });
    for (const colour of ['yellow', 'fuchsia']) {
      await paint(colour);
      await expect.poll(hasThumbnail).toBe(true);
    }
    await owner.page.goto(path);
    await owner.choose('Actions for default', 'Stop');
    await owner.sees('This browser is asleep');
    await owner.page
      .getByRole('region', { name: 'Screen' })
      .getByText((await browserNamed(id)).state_reason)
      .waitFor();

    await owner.button(/\/yellow/).click();
    await expect.poll(replayedColour).toBe('255,255,0');
    await owner.button('Later step').click();
    await expect.poll(replayedColour).toBe('255,0,255');
    await owner.button('End replay').click();

    await tab('Settings');
    await owner.field('Width').fill('1000');
    await owner.button('Save').click();
    await owner.sees('Saved.');
    await owner.button('Wake it').click();
    await expect.poll(() => screen.canvas.evaluate((canvas) => canvas.width)).toBe(1000);
  });

  test('a one-off browser is started with its own settings after a mistake, and removed', async () => {
    await owner.page.goto('/admin');
    await owner.button('One-off browser').click();
    await owner.field('Name').fill('scratch');
    await owner.field('Display').selectOption('Headless');
    await owner.field('Time zone').fill('Atlantis');
    await owner.confirm('Start it');
    await owner.sees('Use a time zone such as');
    await owner.field('Time zone').fill('Asia/Tokyo');
    await owner.confirm('Start it');
    await owner.sees('A headless browser has no screen');
    expect(await browserNamed('scratch')).toMatchObject({
      persistent: false,
      options: { headless: true, timezone: 'Asia/Tokyo' },
    });

    await owner.choose('Actions for scratch', 'Remove');
    await owner.confirm('Remove');
    await owner.heading('Browsers').waitFor();
    expect((await browserNamed('scratch')).error_code).toBe('not_found');
  });
});
