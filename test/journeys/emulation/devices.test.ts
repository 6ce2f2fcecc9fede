import { afterEach, describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { colourAt } from '../../harness/viewer.ts';
import { sharedWheel } from '../screens/wheel-rig.ts';

const rig = sharedWheel({ tools: 'core,vision,devtools' });
const ok = (name, args) => rig.agent.ok(name, args);
const value = async (code, more = {}) =>
  JSON.parse((await ok('browser_evaluate', { function: `() => ${code}`, ...more })).match(/page>\n(.*)\n<\//)[1]);

const META = '<meta name=viewport content="width=device-width, initial-scale=1">';
const HEAD = `<style>body { margin: 0 }</style><script>const tell = (text) => fetch('/tell?' + encodeURIComponent(text)); const seen = []</script>`;
const FACTS = `[devicePixelRatio, navigator.maxTouchPoints > 0, matchMedia('(pointer: coarse)').matches, /Pixel 7/.test(navigator.userAgent), navigator.userAgentData?.mobile].join()`;
const AS_PHONE = '2.625,true,true,true,true';
/** Chromium gives a frame of another site the real screen's pixel ratio. */
const AS_FRAME = '1,true,true,true,true';
const AS_DESKTOP = '1,false,false,false,false';
const LOGS = `<script>for (const type of ['touchstart', 'touchend', 'mousedown', 'click', 'dblclick'])
  addEventListener(type, (event) => seen.push(type + ' ' + event.target.id))</script>`;
const tapOn = (id) => ['touchstart', 'touchend', 'mousedown', 'click'].map((type) => `${type} ${id}`);
const at = (x, y) => `position: absolute; left: ${x}px; top: ${y}px; width: 60px; height: 40px; border: 0`;

async function onPhone(html, head = META) {
  await ok('browser_resize', { device: 'Pixel 7' });
  rig.told.length = 0;
  return ok('browser_navigate', { url: rig.site.page(head + HEAD + html) });
}

const click = (target, more = {}) => ok('browser_click', { target, ...more });
const seen = () => value('seen.splice(0)');

/** The size of a screenshot, and the middle of what is pure red in it. */
async function screenshot(args = {}) {
  const [{ data }] = (await rig.agent.call('browser_take_screenshot', args)).images;
  return value(`(async () => {
    const image = await createImageBitmap(await (await fetch('data:image/png;base64,${data}')).blob());
    const { width, height } = image;
    const canvas = new OffscreenCanvas(width, height).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const red = [];
    new Uint32Array(canvas.getImageData(0, 0, width, height).data.buffer).forEach((pixel, index) => pixel === 0xff0000ff && red.push(index));
    const middle = (of) => Math.round((of(red[0]) + of(red.at(-1))) / 2);
    return { width, height, share: red.length / width / height, red: { x: middle((index) => index % width), y: middle((index) => index / width) } };
  })()`);
}

afterEach(() => ok('browser_resize', { device: 'none' }));

test('a device sets size, pixel ratio, touch, user agent and client hints, in frames and popups too, until it is reset', async () => {
  const headers = {};
  const reporting = (name, more = '') =>
    rig.site.page((request, response) => {
      headers[name] = request.headers;
      response.setHeader('accept-ch', 'sec-ch-ua-model');
      return `${META}${HEAD}<script>tell('${name} ' + ${FACTS})</script>${more}`;
    });
  const elsewhere = (url) => url.replace('127.0.0.1', 'localhost');
  const links = `<a href="${reporting('link')}" target=_blank>Link</a> <button onclick="window.open('${reporting('popup')}')">Pop</button>`;
  const url = reporting('page', `<iframe src="${elsewhere(reporting('frame'))}"></iframe>${links}`);
  await ok('browser_navigate', { url });
  expect(await ok('browser_resize', { device: 'pixel 7' })).toContain(
    'The tab emulates Pixel 7: 412x839, pixel ratio 2.625, touch. Reload',
  );
  await ok('browser_navigate', { url });
  const popups = [await click('a'), await click('button')].map((reply) => /New tab (t\d+)/.exec(reply)[1]);
  for (const name of ['page', 'frame', 'link', 'popup']) {
    await rig.heard(`${name} ${name === 'frame' ? AS_FRAME : AS_PHONE}`);
    expect(headers[name], name).toMatchObject({ 'sec-ch-ua-mobile': '?1', 'sec-ch-ua-platform': '"Android"' });
    expect(headers[name]['user-agent']).toContain('Pixel 7');
  }
  expect(headers.page['sec-ch-ua-model']).toBe('"Pixel 7"');
  expect(await value('[innerWidth, innerHeight, screen.height]', { tab_id: popups[1] })).toEqual([412, 839, 915]);
  await ok('browser_resize', { device: 'none', tab_id: popups[1] });
  await ok('browser_navigate', { url: elsewhere(url), tab_id: popups[1] });
  expect(await value(`${FACTS} + ' ' + innerWidth`, { tab_id: popups[1] })).toBe(`${AS_DESKTOP} 1280`);
  for (const tab_id of popups) await ok('browser_tabs', { action: 'close', tab_id });
  await expect.poll(() => value(FACTS)).toBe(AS_PHONE);

  await ok('browser_control', { action: 'stop' });
  rig.told.length = 0;
  await ok('browser_snapshot');
  await rig.heard(`page ${AS_PHONE}`);
  await rig.heard(`frame ${AS_FRAME}`);

  await ok('browser_resize', { device: 'iPhone 15 landscape' });
  await ok('browser_navigate', { url });
  expect(headers.page['user-agent']).toContain('iPhone');
  expect(headers.page['sec-ch-ua']).toBeFalsy();
  expect(await value('[screen.orientation.type, navigator.platform]')).toEqual(['landscape-primary', 'iPhone']);
  expect(await ok('browser_resize', { width: 800, height: 600 })).toContain('800x600, and no longer that of iPhone');
  expect(await value(FACTS)).toBe(AS_DESKTOP);
});

test('an unknown device name, or a width without a height, is refused with valid choices', async () => {
  expect(await rig.agent.fails('browser_resize', { device: 'Pixle 7' })).toContain('such as Pixel 7');
  expect(await rig.agent.fails('browser_resize', { device: 'ipad' })).toContain('iPad Mini');
  expect(await rig.agent.fails('browser_resize', { width: 400 })).toContain('both `width` and `height`');
});

describe('a click on a phone', () => {
  test('is one tap, and two in a row are no double tap', async () => {
    await onPhone(
      `<button id=b style="${at(300, 780)}">Add</button><label id=l><input type=checkbox id=c>Gift</label>${LOGS}`,
    );
    expect(await click('#b')).toContain('Tapped button "Add"');
    await click('#b');
    expect(await seen()).toEqual([...tapOn('b'), ...tapOn('b')]);
    expect(await click('#b', { doubleClick: true })).toContain('Double-tapped');
    expect(await seen()).toEqual([...tapOn('b'), ...tapOn('b'), 'dblclick b']);
    await click('#l');
    expect(await value('c.checked')).toBe(true);
  });

  test('is no double tap when panning brings another button to the same place on the screen', async () => {
    await onPhone(`<div style="width: 1600px; height: 6000px"></div>
      <button id=a style="${at(500, 2000)}">A</button><button id=b style="${at(1100, 2000)}">B</button>${LOGS}`);
    const ids = ['a', 'b', 'a', 'b'];
    await ok('browser_batch', { steps: ids.map((id) => ({ tool: 'click', arguments: { target: `#${id}` } })) });
    expect(await seen()).toEqual(ids.flatMap(tapOn));
  });

  test('counts when the page takes the touch itself', async () => {
    await onPhone(`<button id=b ontouchend="event.preventDefault(); textContent = 'Touched'">Go</button>${LOGS}`);
    expect(await click('#b')).toContain('button "Touched"');
    expect(await seen()).toEqual(['touchstart b', 'touchend b']);
  });

  test('follows a button that the field before it pushes away, and the page sees one tap', async () => {
    await onPhone(`<input id=i onblur="note.hidden = false"><p id=note hidden style="height: 200px">Too short</p>
      <div><button id=b>Save</button></div>${LOGS}`);
    await ok('browser_type', { target: '#i', text: 'a' });
    await seen();
    await click('#b');
    expect(await seen()).toEqual(tapOn('b'));
  });

  test('never reaches what comes under the finger, or a control that is close by', async () => {
    await onPhone(`<button id=b style="${at(50, 50)}" ontouchend="pay.hidden = false">Menu</button>
      <button id=pay hidden style="${at(50, 50)}">Pay</button>
      <div id=text style="${at(50, 300)}">Text</div><button id=near style="${at(110, 300)}">Near</button>${LOGS}`);
    expect(await click('#b')).toContain('The page reacted to that');
    await rig.agent.call('browser_click', { target: '#text', position: { x: 58, y: 20 } });
    expect((await seen()).join()).not.toMatch(/pay|near/);
  });

  test.each([
    ['has no viewport tag', '', ''],
    ['is too wide', META, '<div style="width: 900px; height: 3000px"></div>'],
  ])('lands by ref, in a frame and by a screenshot, on a page that %s', async (_, head, filler) => {
    const inner = rig.site.page(`${HEAD}<button onclick="tell('inner')" style="${at(200, 80)}">Inner</button>`);
    const page = await onPhone(
      `${filler}<button id=far style="${at(800, 1500)}; background: red">Far</button>
      <iframe src="${inner.replace('127.0.0.1', 'localhost')}" style="position: absolute; left: 500px; top: 900px"></iframe>${LOGS}`,
      head,
    );
    await click(refOf(page + (await ok('browser_find', { text: 'Inner' })), 'button "Inner"'));
    await rig.heard('inner');
    await click('#far');
    const { red, width, height } = await screenshot();
    expect([width, height]).toEqual(head ? [412, 839] : [980, 1996]);
    expect(await ok('browser_mouse_click_xy', red)).toContain(`Tapped button "Far" at ${red.x},${red.y}`);
    expect(await seen()).toEqual([...tapOn('far'), ...tapOn('far')]);
    expect((await screenshot({ target: '#far' })).share).toBeGreaterThan(0.7);
    const whole = await screenshot({ fullPage: true });
    expect((whole.red.x * (head ? 900 : 980)) / whole.width).toBeCloseTo(830, -1);
    await ok('browser_hover', { target: '#far' });
    await ok('browser_scroll', { direction: 'top' });
    await click('#far', { position: { x: 5, y: 5 } });
    expect(await seen()).toEqual(tapOn('far'));
  });
});

test('a drag on a phone, whose page is too wide, ends on its target', async () => {
  await onPhone(`<div style="width: 900px; height: 3000px"></div><div id=from draggable=true style="${at(700, 1500)}">From</div>
    <div id=to style="${at(820, 2600)}" ondragover="event.preventDefault()" ondrop="tell('dropped')">To</div>`);
  await ok('browser_drag', { startTarget: '#from', endTarget: '#to' });
  await rig.heard('dropped');
  rig.told.length = 0;
  await ok('browser_drop', { target: '#to', data: { 'text/plain': 'a' } });
  await rig.heard('dropped');
});

test('a frame that goes away neither takes touch from its sibling nor makes the page forget a press', async () => {
  const frame = (id, html) =>
    `<iframe id=${id} src="${rig.site.page(html).replace('127.0.0.1', 'localhost')}"></iframe>`;
  await onPhone(`<p id=from draggable=true onmousedown="seen.push('press'); window.ad?.remove(); setTimeout(() => {}, 300)">From</p>
    <p id=to ondragover="return false" ondrop="seen.push('drop')">To</p>${frame('ad', 'Ad')}
    ${frame('kept', `${HEAD}<script>onmessage = () => tell('points ' + navigator.maxTouchPoints)</script>`)}`);
  await ok('browser_drag', { startTarget: '#from', endTarget: '#to' });
  expect(await seen()).toEqual(['press', 'drop']);
  await expect
    .poll(() => value("kept.contentWindow.postMessage('', '*') ?? 0").then(() => rig.told))
    .toContain('points 5');
});

test('scrolling reaches the end of a page that is too wide', async () => {
  await onPhone('<div style="width: 900px; height: 3000px"></div><div style="height: 50px; background: red"></div>');
  expect(await ok('browser_scroll', { direction: 'bottom' })).toContain('its bottom');
  expect((await screenshot()).red.y).toBeCloseTo(814, -1);
  expect(await screenshot({ scale: 'device' })).toMatchObject({ height: 2000 });
});

test('the live screen shows the whole phone, and marks a target where it is', async () => {
  await onPhone(`<button id=b style="${at(340, 795)}; background: red" onclick="tell('tapped')"></button>`);
  const rule = { name: 'Clicks', decision: 'ask', scope: 'account', action: 'browser_click' };
  const { id } = (await rig.owner.api('POST', '/api/rules', rule)).json;
  const held = rig.agent.call('browser_click', { target: '#b' });
  const pending = async () => (await rig.owner.api('GET', '/api/requests')).json.items;
  await expect.poll(pending).toHaveLength(1);
  const [request] = await pending();
  await rig.owner.api('POST', `/api/requests/${request.id}/decision`, { decision: 'deny' });
  await Promise.all([held, rig.owner.api('DELETE', `/api/rules/${id}`)]);
  const { box } = (request.intent ?? request).target;
  const middle = { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
  const driver = await rig.drive();
  await expect.poll(async () => colourAt(await driver.client.capture(), middle)).toBe('#ff0000');
  rig.told.length = 0;
  await driver.click(middle);
  await rig.heard('tapped');
  await rig.handBack();
});

test('what a person shows between the start and the stop of a recording comes back as a test, without their password', async () => {
  expect(await rig.agent.fails('browser_stop_recording')).toContain('No recording has been started');
  await rig.show(
    `<input aria-label=Name><input type=password aria-label=Password><button onclick="tell('sent')">Send</button>`,
  );
  expect(await ok('browser_start_recording')).toContain('/requests/req_');
  const driver = await rig.drive({ private: false });
  for (const [row, text] of ['Ada', 'kingfisher', ''].entries()) {
    await driver.click(rig.row(row));
    await driver.type(text);
  }
  await rig.heard('sent');
  await rig.handBack();
  await expect.poll(() => ok('browser_stop_recording')).toMatch(/'Name'.*fill\('Ada'\).*'Send'.*click\(\)/s);
  expect(await ok('browser_stop_recording')).not.toContain('kingfisher');
  expect(await rig.agent.fails('browser_annotate')).toContain('ask_human');
});

test('a reply names what overflows the screen, once, and says when the page fits again', async () => {
  const page = await onPhone(`<div style="overflow-x: auto"><div style="width: 2000px">Carousel</div></div>
    <nav style="position: fixed; left: 100%; width: 300px">Drawer</nav>
    <main><table class="prices" style="width: 700px"><tr><td>Price</table><p id=long style="font: 20px monospace">${'w'.repeat(45)}</p></main>
    <button id=still>Stay</button><button id=fix onclick="document.querySelector('main').remove()">Fix</button>`);
  expect(page).toMatch(
    /overflows the width: it is 700 px wide in 412\. Sticking out: "table.prices" \[ref=e\d+\] by 288 px, "p#long" \[ref=e\d+\] by \d+ px\.$/m,
  );
  const table = refOf(page, '"table.prices"');
  expect(await ok('browser_evaluate', { function: '(element) => element.className', target: table })).toContain(
    'prices',
  );
  expect(await click('#still')).not.toContain('overflows');
  expect(await ok('browser_resize', { width: 600, height: 600 })).toContain('"table.prices"');
  expect(await click('#fix')).toContain('The page now fits the width.');
  expect(await onPhone('<p>Old', '')).toContain(
    'no viewport meta tag, so it is laid out 980 px wide and shrunk to 412',
  );
});

test("overflow is named when the body cuts it off or an app's pane scrolls, but a drawer or a slide is not", async () => {
  const wide = '<table style="width: 800px"><tr><td>Price</table>';
  const cutting = '<style>html, body { overflow-x: hidden } body { position: relative }</style>';
  const pane = (style) => `<main style="position: fixed; inset: 0; overflow-y: auto; ${style}">${wide}</main>`;
  for (const html of [cutting + wide, pane('')]) {
    expect(await onPhone(html)).toMatch(/800 px wide in 412\. Sticking out: "table" \[ref=e\d+\] by 388 px/);
  }
  const drawer = '<p>Text</p><nav style="position: absolute; top: 0; left: 100%; width: 300px">Drawer</nav>';
  for (const html of [cutting + drawer, pane('scroll-snap-type: x mandatory')]) {
    expect(await onPhone(html)).not.toContain('overflows');
  }
});

test("a phone's fading scrollbar is in no screenshot, and the window's comes back afterwards", async () => {
  await onPhone('<div style="height: 6000px"></div>', '');
  await ok('browser_take_screenshot', { filename: 'long.png', fullPage: true });
  for (const direction of ['down', 'up']) {
    await ok('browser_scroll', { direction });
    expect(await ok('browser_compare_screenshot', { baseline: 'long.png' })).toContain('both have is the same');
  }
  await ok('browser_resize', { device: 'none' });
  expect(await value('innerWidth - document.documentElement.clientWidth')).toBeGreaterThan(0);
});

test('a page whose head has not all arrived is not said to lack a viewport tag', async () => {
  const never = rig.site.page(() => {});
  expect(await onPhone('<p>Late', `<script src="${never}"></script>${META}`)).not.toContain('viewport meta tag');
});
