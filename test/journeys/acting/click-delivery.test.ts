import { describe, expect, test } from 'vitest';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);

/** Notes each press, release and click that the page hears, with the id of what it was on. */
const LOG = `<script>const heard = [];
  for (const type of ['mousedown', 'mouseup', 'click', 'dblclick'])
    addEventListener(type, (e) => heard.push(type + ' ' + (e.target.closest('[id]')?.id ?? '')), true)</script>`;
const WHOLE_CLICK = ['mousedown go', 'mouseup go', 'click go'];

/** A form with the focus in a field, which runs `onBlur` when the press takes the focus away. */
const openForm = (onBlur, button = '<button id=go>Send</button>') =>
  open(`<input id=code aria-label=Voucher><div id=note></div><p id=row>${button}</p>${LOG}
    <script>code.focus(); code.onblur = () => { ${onBlur} }</script>`);

describe('when leaving a field changes the page between press and release', () => {
  const PUSH = "note.innerHTML = '<button id=other style=height:70px;width:200px>Remove voucher</button>'";

  test.each([
    ['by its target', () => ok('click', { target: '#go' })],
    ['with a hold', () => ok('click', { target: '#go', hold: 50 })],
    ['by coordinates', () => ok('mouse_click_xy', { x: 30, y: 55 })],
  ])('a button that is pushed away gets one whole click, %s', async (_how, click) => {
    await openForm(PUSH);
    expect(await click()).toContain('Clicked button "Send"');
    expect(await value('heard')).toEqual(WHOLE_CLICK);
  });

  test('a button in a frame that is pushed away gets one whole click', async () => {
    const inner = rig.site.page(`<button id=go>Send</button><div style="height:20px"></div>${LOG}`);
    await open(`<input id=code><div id=note></div><iframe src="${inner}"></iframe>
      <script>code.focus(); code.onblur = () => { note.style.height = '60px' }</script>`);
    await ok('click', { target: '#go' });
    expect(await value("frames[0].eval('heard')")).toEqual(WHOLE_CLICK);
  });

  test('a checkbox is ticked once', async () => {
    await openForm(PUSH, '<label><input id=go type=checkbox>Agree</label>');
    expect(await ok('click', { target: '#go' })).toContain('It is now checked.');
  });

  test('a button that is redrawn has its replacement clicked', async () => {
    await openForm('row.innerHTML = row.innerHTML');
    expect(await ok('click', { target: '#go' })).toContain('Clicked button "Send".');
    expect(await value("heard.filter((event) => event === 'click go')")).toHaveLength(1);
  });

  test.each([
    ['disabled', "go.disabled = true; row.append('Unknown voucher')"],
    ['covered', "note.innerHTML = '<div style=position:fixed;inset:0;background:white>Unknown voucher</div>'"],
    ['removed', "row.textContent = 'Unknown voucher'"],
  ])('a button that is %s is an error, which shows what changed', async (how, onBlur) => {
    await openForm(onBlur);
    const error = await fails('click', { target: '#go' });
    expect(error).toMatch(new RegExp(`was ${how}.* so it got no click[\\s\\S]*Unknown voucher`));
    expect(await value('heard')).not.toContain('click go');
  });
});

describe('when the press itself changes the page', () => {
  test('a button that acts on the press and moves acts once', async () => {
    await open(
      `<div id=rows></div><button id=go onmousedown="rows.innerHTML += '<p style=height:50px>Row</p>'">Add</button>`,
    );
    await ok('click', { target: '#go' });
    expect(await value('rows.children.length')).toBe(1);
  });

  test('an option that is chosen on the press succeeds, and is not reported as clicked', async () => {
    await open(`<input autofocus><div role=option onmousedown="this.outerHTML = 'Oslo it is'">Oslo</div>`);
    expect(await ok('click', { target: 'text=Oslo' })).toMatch(/^Pressed the mouse on option "Oslo"[\s\S]*Oslo it is/);
  });

  test('a menu button that moves and makes the page inert as it opens is clicked', async () => {
    const onPress =
      "this.ariaExpanded = true; this.style.marginLeft = '30px'; document.body.style.pointerEvents = 'none'";
    await open(`<button aria-expanded=false onpointerdown="${onPress}">⋮</button>`);
    expect(await ok('click', { target: 'button' })).toMatch(/^Clicked button[\s\S]*expanded/);
  });

  test.each(['<select id=go><option>One<option>Two</select>', '<input id=go type=date>', '<input id=go type=range>'])(
    "the browser's own %s is clicked",
    async (html) => {
      await open(html);
      expect(await ok('click', { target: '#go' })).toMatch(/^Clicked/);
    },
  );

  test('a button whose icon is replaced by the press gets its click', async () => {
    await open(
      `<button id=go style="padding:0" onmousedown="this.innerHTML = '<b>Sending</b>'"><b>Send it</b></button>${LOG}`,
    );
    await ok('click', { target: '#go' });
    expect(await value('heard')).toEqual(WHOLE_CLICK);
  });

  test('clicking a field that opens a panel over itself succeeds', async () => {
    await open(`<input autofocus><input id=go onfocus="panel.hidden = false">
      <div id=panel hidden style="position:fixed;inset:0;background:white">Calendar</div>`);
    expect(await ok('click', { target: '#go' })).toContain('Calendar');
  });
});

describe('a double click', () => {
  test('follows a row that its first click pushes down', async () => {
    await open(
      `<p id=bar hidden>1 selected</p><p id=first>notes.txt</p><p id=go onclick="bar.hidden = false">plan.txt</p>${LOG}`,
    );
    await ok('click', { target: '#go', doubleClick: true });
    expect(await value('heard')).toEqual([...WHOLE_CLICK, ...WHOLE_CLICK, 'dblclick go']);
  });

  test('reaches a row that its first click redraws', async () => {
    await open(
      `<div onclick="if (event.detail === 1) this.innerHTML = this.innerHTML"><p id=go>plan.txt</p></div>${LOG}`,
    );
    await ok('click', { target: '#go', doubleClick: true });
    expect(await value('heard.at(-1)')).toBe('dblclick go');
  });

  test('does not press a button in the dialog that its first click opens', async () => {
    await open(`<button id=go onclick="yes.hidden = false">Delete</button>${LOG}
      <button id=yes hidden style="position:fixed;left:0;top:0;width:200px;height:99px">Yes, delete</button>`);
    expect(await fails('click', { target: '#go', doubleClick: true })).toMatch(/got 1 of 2 clicks[\s\S]*Yes, delete/);
    expect(await value('heard')).toEqual(WHOLE_CLICK);
  });
});

describe('a target that is hard to reach', () => {
  const SWITCH = `role=button aria-label="Read aloud" onclick="this.after('Reading')"`;
  const ONE_PIXEL = 'style="position:absolute;left:-1px;top:-1px;width:1px;height:1px"';

  test.each([
    ['of one pixel', `<div id=go ${SWITCH} ${ONE_PIXEL}></div>`],
    ['inside a canvas', `<canvas><button id=go onclick="document.body.append('Reading')">Read aloud</button></canvas>`],
  ])('a control %s is activated as a screen reader would', async (_how, html) => {
    await open(html);
    expect(await ok('click', { target: '#go' })).toMatch(/^Activated button[\s\S]*Reading/);
  });

  test('a control behind a modal dialog is not activated', async () => {
    await open(`<div id=go ${SWITCH} ${ONE_PIXEL}></div><dialog id=d>Terms</dialog><script>d.showModal()</script>`);
    expect(await fails('click', { target: '#go' })).toContain('is not visible');
  });

  test.each([
    ['transform:rotate(20deg)', ''],
    ['rotate:180deg;scale:.7', ''],
    ['transform:scaleX(-1);border:9px solid;padding:7px', ''],
    ['transform:skewX(25deg);transform-origin:0 0', 'rotate:-15deg;zoom:.8'],
  ])('a button is clicked in a frame with %s, in a box with "%s"', async (own, outer) => {
    const inner = rig.elsewhere('<button onclick="this.after(`Got it`)">Go</button>');
    await open(
      `<div style="width:800px;${outer}"><iframe style="margin:130px;${own}" width=500 height=200 src="${inner}"></iframe></div>`,
    );
    expect(await ok('click', { target: 'text=Go' })).toContain('Got it');
  });

  test.each([
    ['M10 50H300', 'straight'],
    ['M10 10C10 140 300 140 300 10', 'curved'],
  ])('the line %s of a drawing is clicked, although it is %s', async (line) => {
    await open(`<svg width=320><path id=go d="${line}" fill=none stroke=black stroke-width=3 /></svg>${LOG}`);
    await ok('click', { target: '#go' });
    expect(await value('heard')).toEqual(WHOLE_CLICK);
  });

  test('a disabled button is refused by coordinates too', async () => {
    await open('<button disabled style="width:99px;height:99px">Pay</button>');
    expect(await fails('mouse_click_xy', { x: 50, y: 50 })).toContain('button "Pay" is disabled');
  });
});

describe('a change that no line of the snapshot shows', () => {
  const CHIPS = `<style>span{display:inline-block;padding:9px;cursor:pointer} span:hover{color:red} .on{background:navy}
    .starred::before{content:'';display:inline-block;width:9px;height:9px;background:gold}</style>`;
  const NOTHING = 'Nothing else changed on the page.';
  const PAINT =
    'const pen = pad.getContext("2d"); pen.fillStyle = "white"; pen.fillRect(0, 0, 900, 500); pen.fillStyle = "red"';

  test.each([
    ['a class', "this.className = 'on'", 'It looks different now (gained class "on").'],
    ['a mark before it', "this.className = 'starred'", 'It looks different now'],
    ['its place', "this.style.marginLeft = '4px'", 'It looks different now.'],
    ['its style', "this.style.opacity = '.5'", 'It looks different now.'],
    ["another element's class", "other.className = 'on'", 'The class, style or picture of clickable "Small" changed.'],
    [
      'a class that draws nothing but is on the page',
      "document.body.className = 'dark'",
      'The class, style or picture of body',
    ],
    ['nothing but the hover', '', NOTHING],
    ['a class that comes and goes', "this.className = 'on'; this.className = ''", NOTHING],
  ])('is reported for a click that changes %s', async (_what, handler, told) => {
    await open(`${CHIPS}<span id=other>Small</span> <span id=go onclick="${handler}">Large</span>`);
    expect(await ok('click', { target: '#go' })).toContain(told);
  });

  test('is reported for a key that only moves a highlight', async () => {
    await open(`${CHIPS}<span id=other>Small</span><script>onkeydown = () => { other.className = 'on' }</script>`);
    expect(await ok('press_key', { key: 'j' })).toContain('The class, style or picture of clickable "Small" changed.');
  });

  test('is reported for a dot drawn on a canvas, by a click on it or on a button', async () => {
    await open(`<button onclick="pen.fillRect(9, 9, 2, 2)">Dot</button><button id=idle>Idle</button>
      <canvas id=pad width=900 height=500 onclick="pen.fillRect(event.offsetX, event.offsetY, 2, 2)"></canvas><script>${PAINT}</script>`);
    expect(await ok('click', { target: '#pad' })).toContain('The picture on a canvas changed');
    expect(await ok('click', { target: 'text=Dot' })).toContain('The picture on a canvas changed');
    expect(await ok('click', { target: '#idle' })).toContain(NOTHING);
  });

  test('a canvas that cannot be read is not reported as unchanged', async () => {
    const picture = rig.site.page((_request, response) => {
      response.writeHead(200, { 'content-type': 'image/svg+xml' });
      response.end(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9" fill="red"/></svg>',
      );
    });
    await open(
      `<canvas id=pad></canvas><img src="${picture.replace('127.0.0.1', 'localhost')}" onload="pad.getContext('2d').drawImage(this, 0, 0)">`,
    );
    expect(await ok('click', { target: '#pad' })).toContain('Only a screenshot shows whether the canvas did.');
  });

  test('is reported for a hover that only highlights, and a double click that selects a word', async () => {
    await open(`<p style="margin-bottom:99px"><b>Harbour</b></p>${CHIPS}<span>Large</span>`);
    expect(await ok('click', { target: 'b', doubleClick: true })).toContain('Selected "Harbour');
    expect(await ok('hover', { target: 'span' })).toContain('It looks different now.');
  });
});

test('a hover succeeds when its target reacts by moving away, or by covering itself', async () => {
  for (const answer of ["go.style.marginLeft = '300px'", 'veil.hidden = false']) {
    await open(
      `<div style="height:400px"></div><button id=go onpointerover="window.overs = (window.overs ?? 0) + 1; ${answer}">Menu</button>
      <div id=veil hidden style="position:fixed;inset:0">Veil</div>`,
      { snapshot: false },
    );
    expect(await ok('hover', { target: '#go' })).toContain('Hovering over button "Menu".');
    expect(await value('overs')).toBe(1);
    await ok('mouse_move_xy', { x: 5, y: 5 });
  }
});

test('a disabled button can be hovered, also twice', async () => {
  await open('<button disabled>Pay</button>');
  for (const _ of [1, 2]) expect(await ok('hover', { target: 'button' })).toContain('Hovering over button "Pay".');
});
