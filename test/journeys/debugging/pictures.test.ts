import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { fetchStored } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';
import { textInPicture } from '../secrets/secrets-rig.ts';

const rig = setUpRig();

const PLAIN = `<style>body { margin: 0; font: 16px sans-serif } button { border: 0; background: #ccc; width: 100px; height: 40px }</style>`;
const at = (x, y) => `style="position:absolute;left:${x}px;top:${y}px"`;

const save = (filename, args) => rig.agent.ok('browser_take_screenshot', { filename, ...args });
const compare = (baseline, args) => rig.agent.ok('browser_compare_screenshot', { baseline, ...args });
const stored = async (name) => PNG.sync.read(await fetchStored(rig.agent, name));
const colorAt = ({ data, width }, x, y) => data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3).join();
const isColored = (png, x, y) => new Set(colorAt(png, x, y).split(',')).size > 1;

/** Whether a coloured line runs along the bottom and right edges of a button with this corner. */
const isOutlined = (png, x, y) => isColored(png, x + 80, y + 40) && isColored(png, x + 100, y + 30);

test('draws the refs of what can be seen, in frames and closed roots too, and leaves the page alone', async () => {
  const frame = rig.elsewhere(`${PLAIN}<button ${at(50, 50)}>Framed</button><button ${at(50, 300)}>Cut off</button>`);
  const page = await rig.open(`${PLAIN}<button ${at(100, 100)}>Save</button>
    <iframe src="${frame}" style="position:absolute;left:400px;top:50px;height:200px;border:10px solid #888"></iframe>
    <div id=host ${at(100, 200)}></div><button ${at(100, 300)}>Covered</button>
    <div style="position:absolute;left:50px;top:280px;width:250px;height:80px;background:#eee"></div>
    <button ${at(100, 2000)}>Below</button>
    <script>host.attachShadow({ mode: 'closed' }).innerHTML = '${PLAIN}<button>Inner</button>';
      changes = 0; addEventListener('load', () => new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, attributes: true }))</script>`);
  await rig.agent.ok('browser_wait_for', { text: 'Framed' });
  const { text, images } = await rig.agent.call('browser_take_screenshot', { refs: true });
  const png = PNG.sync.read(Buffer.from(images[0].data, 'base64'));
  expect(text).toContain('It shows 3 refs.');
  expect([isOutlined(png, 100, 100), isOutlined(png, 460, 110), isOutlined(png, 100, 200)]).toEqual([true, true, true]);
  expect(await rig.value('changes')).toBe(0);

  // The label above the button, enlarged and made dark on light so that it can be read.
  const label = new PNG({ width: 240, height: 120 });
  label.data.fill(255);
  for (let index = 0; index < 240 * 120; index++) {
    const [x, y] = [90 + Math.floor((index % 240) / 4), 78 + Math.floor(index / 240 / 4)];
    const isInside = y > 87 && y < 99 && x >= 100 && isColored(png, x, 87);
    if (isInside) label.data.fill(255 - Number(colorAt(png, x, y).split(',')[1]), index * 4, index * 4 + 3);
  }
  expect((await textInPicture(PNG.sync.write(label))).replace(/[lI]/g, '1')).toContain(refOf(page, 'button "Save"'));

  expect(await save('whole.png', { refs: true, fullPage: true })).toContain('It shows 4 refs.');
  // The button ends with the picture, so its line is drawn inside.
  expect(isOutlined(await stored('whole.png'), 100, 1999)).toBe(true);
});

test('refs and differences follow the content of a scroller that a full-page picture unrolls', async () => {
  const page = await rig.open(`${PLAIN}<main id=main style="position:absolute;inset:50px 0 60px;overflow:auto">
    <div style="height:2000px"></div><button ${at(100, 100)}>Top</button><button id=deep ${at(100, 1500)}>Deep</button></main>
    <button style="position:fixed;left:300px;bottom:10px">Foot</button><script>main.scrollTop = 300</script>`);
  await save('unrolled.png', { refs: true, fullPage: true });
  const png = await stored('unrolled.png');
  expect([isOutlined(png, 100, 150), isOutlined(png, 100, 1550), isOutlined(png, 300, 2060)]).toEqual([
    true,
    true,
    true,
  ]);

  await save('before.png', { fullPage: true });
  await rig.value(`deep.style.background = 'red'`);
  expect(await compare('before.png', { fullPage: true })).toContain(
    `100x40 at 100,1550: button#deep "Deep" [ref=${refOf(page, 'button "Deep"')}]`,
  );
});

test('a comparison names the regions and elements that differ, across a reload', async () => {
  const shop = (
    price,
    color,
    swatch,
    note,
  ) => `${PLAIN}<h1 ${at(20, 0)}>Shop</h1><p ${at(20, 100)}>Total: <b>${price}</b></p>
    <div ${at(20, 200)}><button id=pay style="background:${color}">Pay</button><button>Cancel</button></div>
    <div class=swatch style="position:absolute;left:400px;top:300px;width:50px;height:50px;background:${swatch}"></div>
    <p ${at(20, 400)}>${note}</p>`;
  await rig.open(shop('12.00', '#ccc', 'blue', 'Free delivery'));
  await save('shop.png');
  await rig.open(shop('12.00', '#ccc', 'blue', 'Free delivery'));
  expect(await compare('shop.png')).toMatch(/^No difference in \d+x\d+\.$/);

  const page = await rig.open(shop('13.00', '#c4c4c4', 'green', ''));
  const { text, images } = await rig.agent.call('browser_compare_screenshot', {
    baseline: 'shop.png',
    image: true,
    filename: 'changes.png',
  });
  expect(text).toContain('in 4 regions');
  expect(text).toMatch(/1\. \d+x\d+ at \d+,1\d\d: p "Total: 13.00" \[ref=e\d+\]\n/);
  expect(text).toContain(`2. 100x40 at 20,200: button#pay "Pay" [ref=${refOf(page, 'button "Pay"')}]\n`);
  expect(text).toContain('3. 50x50 at 400,300: div.swatch [ref=');
  expect(text).toMatch(/4\. .*: no element is there now/);
  expect(await rig.value('0', { function: '(element) => element.className', target: refOf(text, 'div.swatch') })).toBe(
    'swatch',
  );
  expect(isColored(PNG.sync.read(Buffer.from(images[0].data, 'base64')), 100, 244)).toBe(true);
  expect(isColored(await stored('changes.png'), 100, 244)).toBe(true);
});

test('compares one element, reports a new size, and ignores a text cursor but not a thin letter', async () => {
  await rig.open(
    `${PLAIN}<section id=card style="width:300px;height:100px;margin:50px"><input id=field style="outline:0;caret-animation:manual"></section>`,
  );
  await save('card.png', { target: '#card' });
  await rig.value('field.focus() ?? 0');
  expect(await compare('card.png', { target: '#card' })).toBe('No difference in 300x100. A text cursor was ignored.');
  await rig.value(`(field.value = 'l', field.blur())  ?? 0`);
  expect(await compare('card.png', { target: '#card' })).toContain('input#field');
  await rig.value(`(field.value = '', card.style.height = '150px')`);
  expect(await compare('card.png', { target: '#card' })).toMatch(
    /was 300x100, and is now 300x150[\s\S]*300x50 at 0,100/,
  );
});

test("compares a phone's picture in its own pixels", async () => {
  await rig.agent.ok('browser_tabs', { action: 'new' });
  await rig.agent.ok('browser_resize', { device: 'iPhone SE' });
  await rig.open(`<meta name=viewport content="width=device-width">${PLAIN}<button id=go ${at(50, 100)}>Go</button>`);
  await save('phone.png', { scale: 'device' });
  await rig.value(`go.style.background = 'red'`);
  expect(await compare('phone.png')).toContain('200x80 at 100,200: button#go');
  await rig.agent.ok('browser_tabs', { action: 'close' });
});

test('refuses a baseline that is missing, lossy, damaged or vast', async () => {
  await rig.open('<p>Page');
  await save('lossy.jpg');
  await save('good.png');
  const good = await fetchStored(rig.agent, 'good.png');
  const vast = Buffer.from(good);
  vast.writeUInt32BE(1e6, 20);
  for (const [name, bytes] of Object.entries({ 'cut.png': good.subarray(0, 60), 'vast.png': vast })) {
    await rig.agent.ok('browser_files', { action: 'put', name, content: bytes.toString('base64'), encoding: 'base64' });
  }
  const refusal = (baseline) => rig.agent.fails('browser_compare_screenshot', { baseline });
  expect(await refusal('none.png')).toContain('not_found');
  expect(await refusal('lossy.jpg')).toContain('is not a PNG screenshot');
  expect(await refusal('cut.png')).toContain('is not a PNG screenshot');
  expect(await refusal('vast.png')).toContain('megapixels');
});

test("masks a secret in the names of a comparison's and an audit's elements", async () => {
  const secret = 'a-password-long-enough-to-be-cut-where-a-name-is-shortened';
  await rig.open(`<input type=password><p id=echo style="color:#ddd"></p>`);
  await rig.agent.ok('browser_type', { target: 'input', text: secret });
  await save('blank.png');
  await rig.value(`echo.textContent = 'Yours is ${secret}'`);
  await rig.agent.ok('browser_accessibility_audit', { filename: 'echo.json' });
  for (const text of [await compare('blank.png'), String(await fetchStored(rig.agent, 'echo.json'))]) {
    expect(text).toContain('Yours is •••');
    expect(text).not.toContain('a-password');
  }
});
