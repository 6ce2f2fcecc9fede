import { describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);

const OUT = '<p id=out></p><script>const say = (text) => { out.textContent += text }</script>';

describe('clicking', () => {
  test('scrolls to a link 3,000 px down, and answers with the new page', async () => {
    const page = await open('<div style="height:3000px"></div><a href="/echo?from=far">Far</a>');
    const reply = await ok('click', { target: refOf(page, 'link "Far"') });
    const [, tab] = /^Clicked link "Far"\.\nPage: \S+\/echo\?from=far "Echo" (\[tab t\d+\])/.exec(reply) ?? [];
    expect(await ok('tabs', { action: 'list' }), reply).toContain(`0: ${tab}`);
    expect(reply).toContain('Got from=far');
  });

  test('names the banner that covers a button, and clicks nothing', async () => {
    await open(`<button onclick="say('bought')">Buy</button>${OUT}
      <div role=dialog aria-label=Cookies onclick="say('banner')" style="position:fixed;inset:0 0 50%;background:#eee"><p>We use cookies</p></div>`);
    const error = await fails('click', { target: 'text=Buy' });
    expect(error).toContain('button "Buy" is covered by dialog "Cookies"');
    expect(error).toContain('Page: http://127.0.0.1');
    expect(await value('out.textContent')).toBe('');
  });

  test('scrolls a button out from under a sticky footer', async () => {
    await open(`<div style="height:90vh"></div><button onclick="say('hit')">Save</button>${OUT}<div style="height:200vh"></div>
      <footer style="position:fixed;inset:80vh 0 0;background:#eee">Footer</footer>`);
    expect(await ok('click', { target: 'button' })).toContain('hit');
  });

  test.each([
    ['not drawn', '<label><input id=box type=checkbox style="display:none"><span>Agree</span></label>'],
    [
      'clipped',
      '<input id=box type=checkbox style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)"><label for=box>Agree</label>',
    ],
    [
      'covered',
      '<label style="position:relative"><input id=box type=checkbox><i style="position:absolute;inset:0;background:red"></i>Agree</label>',
    ],
  ])('toggles a styled checkbox whose input is %s', async (_how, html) => {
    const page = await open(html);
    expect(await ok('click', { target: refOf(page, 'checkbox "Agree"') })).toContain('It is now checked.');
    expect(await ok('click', { target: '#box' })).toContain('It is now unchecked.');
  });

  test('says so when a checkbox ignores the click', async () => {
    await open('<label><input type=checkbox onclick="return false">Agree</label>');
    expect(await ok('click', { target: 'input' })).toContain('It is still unchecked.');
  });

  test.each([
    ['<button id=b disabled>Go</button>', 'is disabled'],
    ['<fieldset disabled><button id=b>Go</button></fieldset>', 'is disabled'],
    ['<div id=b role=button aria-disabled=true>Go</div>', 'is disabled'],
    ['<button id=b hidden>Go</button>', 'is not visible'],
    ['<button id=b style="position:fixed;left:-500px">Go</button>', 'cannot reach'],
    ['<select><option>One<option id=b>Two</select>', 'browser_select_option'],
    [
      '<button id=b>Go</button><dialog id=d aria-label=Terms>Read</dialog><script>d.showModal()</script>',
      'covered by dialog "Terms"',
    ],
  ])('refuses %s', async (html, reason) => {
    await open(html);
    expect(await fails('click', { target: '#b' })).toContain(reason);
  });

  test('never presses what slides under the mouse as it arrives', async () => {
    await open(`<button id=keep onmousemove="trap.hidden=false" onclick="say('kept')">Keep</button>${OUT}
      <button id=trap hidden onclick="say('deleted')" style="position:fixed;left:0;top:0;width:300px;height:100px">Delete</button>`);
    expect(await fails('click', { target: '#keep' })).toContain('covered by button "Delete"');
    expect(await value('out.textContent')).toBe('');
  });

  test("clicks a card itself, not the button in the card's middle", async () => {
    await open(`<div role=link aria-label=Order onclick="say('opened')" style="display:grid;place-items:center;width:400px;height:200px">
      <button onclick="event.stopPropagation();say('deleted')">Delete</button></div>${OUT}`);
    await ok('click', { target: '[role=link]' });
    expect(await value('out.textContent')).toBe('opened');
  });

  test('clicks far down in a frame of another site, and names a cover over the frame', async () => {
    const inner = rig.elsewhere(
      `<div style="height:900px"></div><button onclick="say('inner hit')">Inner</button>${OUT}`,
    );
    await open(`<div style="height:2000px"></div><iframe src="${inner}" style="border:9px solid"></iframe>
      <div id=veil role=alert aria-label=Veil hidden style="position:fixed;inset:0"></div>`);
    expect(await ok('click', { target: 'text=Inner' })).toContain('inner hit');
    await value('veil.hidden = false');
    expect(await fails('click', { target: 'button' })).toContain('covered by alert "Veil"');
  });

  test('sends the button, the count and the modifiers, and releases the modifiers', async () => {
    await open(
      `<button ondblclick="say('double ')" oncontextmenu="say('menu ');return false" onclick="say(event.shiftKey ? 'shift ' : 'plain ')">Go</button>${OUT}`,
    );
    await ok('click', { target: 'button', modifiers: ['Shift'] });
    await ok('click', { target: 'button', doubleClick: true });
    await ok('click', { ref: 'button', element: 'the button', button: 'right' });
    expect(await value('out.textContent')).toBe('shift plain plain double menu ');
  });

  test('the error for a missing element lists the nearest candidates', async () => {
    await open('<title>Shop</title><button>Add to basket</button>');
    const error = await fails('click', { target: 'text=Add to cart' });
    expect(error).toMatch(/not_found[\s\S]*"Shop"[\s\S]*button "Add to basket" \[ref=/);
  });

  test('hovering opens a menu that fades in', async () => {
    await open(`<style>a{visibility:hidden;transition:visibility 0s .15s} nav:hover a{visibility:visible}</style>
      <div style="height:300px"></div><nav><b>Account</b> <a href=#>Sign out</a></nav>`);
    expect(await ok('hover', { target: 'b' })).toContain('link "Sign out"');
  });
});

describe("an action's own reply", () => {
  test('shows a tooltip that appears after a delay', async () => {
    await open(`<button onpointerenter="setTimeout(() => say('The tip'), 700)">Info</button>${OUT}`);
    expect(await ok('hover', { target: 'button' })).toContain('The tip');
  });

  test('arrives when the page asks to print, and the page keeps working', async () => {
    await open(`<button onclick="print(); say('Printed')">Print</button>${OUT}`);
    expect(await ok('click', { target: 'button' })).toMatch(/asked to print.*Printed/s);
  });

  test('follows a page that refreshes to another', async () => {
    expect(await open('<meta http-equiv=refresh content="1;url=/echo?on=ward">One moment')).toContain('Got on=ward');
  });

  const load = "fetch('/slow?say=Loaded').then((r) => r.text()).then(say)";
  const button = (handler, rest = '') =>
    `<button id=go>Go</button>${OUT}<script>go.onclick = () => { ${handler} }; ${rest}</script>`;

  test.each([
    ['a slow fetch', load],
    ['a fetch from a 200 ms timer', `setTimeout(() => ${load}, 200)`],
    ['a fetch after a fetch', `fetch('/slow?ms=50').then(() => ${load})`],
    ['a timer after a fetch', "fetch('/slow?ms=50').then(() => setTimeout(say, 100, 'Loaded'))"],
    [
      'an XMLHttpRequest',
      "const x = new XMLHttpRequest(); x.open('GET', '/slow?ms=80&say=Loaded'); x.onload = () => say(x.response); x.send()",
    ],
    ['an animation frame', "requestAnimationFrame(() => say('Loaded'))"],
    ['a navigation from a timer', "setTimeout(() => { location = '/slow?ms=80&say=Loaded' }, 50)"],
  ])('shows the result of %s', async (_what, handler) => {
    await open(button(handler));
    expect(await ok('click', { target: '#go' })).toContain('Loaded');
  });

  test('shows the answer of an endpoint that the page also polls', async () => {
    const poll = "let polls = 0; setInterval(() => fetch('/slow?ms=1&n=' + polls++), 150)";
    await open(button(`setTimeout(() => ${load}, 50)`, poll));
    await expect.poll(() => rig.site.requests).toContain('GET /slow?ms=1&n=2');
    expect(await ok('click', { target: '#go' })).toContain('Loaded');
  });

  test('shows a body that comes long after its headers', async () => {
    const late = rig.site.page((_request, response) => {
      response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
      setTimeout(() => response.end('"Loaded"'), 500);
    });
    await open(button(`fetch('${late}').then((r) => r.json()).then(say)`));
    expect(await ok('click', { target: '#go' })).toContain('Loaded');
  });

  // A wait that ran into its limit would name what is pending.
  test.each([
    ['polls on an interval', '', "setInterval(() => fetch('/slow?ms=180&n=' + Math.random()), 120)"],
    ['polls back to back', '', "(async () => { for (;;) await (await fetch('/slow?ms=30')).text() })()"],
    [
      'polls with pauses',
      '',
      "(async () => { for (;;) { await fetch('/slow?ms=5'); await new Promise((r) => setTimeout(r, 40)) } })()",
    ],
    ['animates by timer', '', '(function tick() { out.style.opacity = Math.random(); setTimeout(tick, 30) })()'],
    [
      'animates by frame',
      '',
      "go.animate({ rotate: ['0deg', '2deg'] }, { duration: 500, iterations: Infinity }); (function f() { requestAnimationFrame(f) })()",
    ],
    ['opens an event stream', "new EventSource('/stream?type=text/event-stream');", ''],
    ['never reads a response', "fetch('/stream');", ''],
    ['sets a long timer', 'setTimeout(say, 60000);', ''],
  ])('does not wait on a page that %s', async (_what, handler, rest) => {
    expect(await open(button(`${handler} say('Clicked it')`, rest))).not.toContain('pending');
    const reply = await ok('click', { target: '#go' });
    expect(reply).toContain('Clicked it');
    expect(reply).not.toContain('pending');
  });

  test('names a request that outlasts the wait', async () => {
    await open(button("fetch('/never?token=1', { method: 'POST' })"));
    expect(await ok('click', { target: '#go' })).toContain(`Still pending: POST ${rig.site.url('/never')}.`);
  });

  test('says when nothing changed', async () => {
    await open('<button>Idle</button>');
    await ok('click', { target: 'button' });
    expect(await ok('click', { target: 'button' })).toBe('Clicked button "Idle".\nNothing else changed on the page.');
  });

  test('wait_for sees text appear and disappear, across a navigation too', async () => {
    const held = [];
    const gate = rig.site.page((_request, response) => void held.push(response));
    await open(
      `<p>Working</p><script>new EventSource('${gate}').onerror = () => { location = '/echo?ready' }</script>`,
    );
    await expect.poll(() => held.length).toBe(1);
    expect(await fails('wait_for', { text: 'got READY', time: 0.1 })).toContain('did not appear');
    const waiting = ok('wait_for', { text: 'got READY', time: 20 });
    held[0].writeHead(204).end();
    expect(await waiting).toContain('is on the page');
    expect(await ok('wait_for', { textGone: 'Working' })).toContain('is gone');
    expect(await fails('wait_for', { text: 'Got nothing', time: 0.1 })).toMatch(
      /timeout: "Got nothing" did not appear/,
    );
    expect(await fails('wait_for', {})).toContain('invalid_argument');
  });
});

describe('scrolling and dragging', () => {
  test('every row of a virtual list can be read', async () => {
    let seen =
      await open(`<div id=list aria-label=Rows style="height:240px;overflow:auto"><div id=all style="height:4000px;position:relative"></div></div><script>
      list.onscroll = () => { const first = Math.floor(list.scrollTop / 20);
        all.innerHTML = Array.from({ length: 12 }, (_, i) => first + i).filter((n) => n < 200).map((n) => '<div style="position:absolute;top:' + n * 20 + 'px">Row ' + n + '.</div>').join('') };
      list.onscroll()</script>`);
    // Each turn moves 85% of the list's 240 px, over the 3,760 px that it can go.
    for (let turn = 0; turn < Math.ceil(3760 / 204); turn++) seen += await ok('scroll', { target: '#list' });
    expect(seen).toContain('its bottom');
    expect(new Set(seen.match(/Row \d+\./g)).size).toBe(200);
    expect(await ok('scroll', { target: '#list' })).toContain('Nothing moved');
  });

  test('scrolls the main pane when the page itself does not scroll', async () => {
    await open(
      '<body style="margin:0;overflow:hidden"><main id=m style="height:100vh;overflow:auto"><p style="height:5000px">Top</p><p id=end>End</p></main>',
    );
    expect(await ok('scroll', { amount: 300 })).toMatch(/Scrolled the page to 300 of \d+ px/);
    expect(await ok('scroll', { target: '#end' })).toContain('into view');
    expect(await ok('scroll', { direction: 'top' })).toContain('to its top');
    expect(await ok('scroll', { direction: 'right' })).toContain('Nothing scrolls');
  });

  test('drags by HTML drag and drop to a zone out of view, and by pointer events', async () => {
    await open(`<p id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</p>
      <p id=knob onpointerdown="window.held = true" style="user-select:none">Knob</p><p id=slot onpointerup="window.held && say('slotted ')">Slot</p>${OUT}<div style="height:1500px"></div>
      <p id=zone ondragover="return false" ondrop="say('dropped ' + event.dataTransfer.getData('text/plain'));return false">Zone</p>`);
    await ok('drag', { startTarget: '#knob', endTarget: '#slot' });
    await ok('drag', { startTarget: '#card', endTarget: '#zone' });
    await ok('drop', { target: '#zone', data: { 'text/plain': 'data' } });
    expect(await value('out.textContent')).toBe('slotted dropped carddropped data');
  });

  test('a click on a frame itself is not reported as blocked by a browser prompt', async () => {
    await open(`<iframe srcdoc="<body style='height:200px' onclick='this.append(&quot;Heard&quot;)'>"></iframe>`);
    expect(await ok('click', { target: 'iframe' })).toContain('Heard');
  });

  test('a drop that the page refuses is an error, and a text field accepts one with no handler', async () => {
    await open(`<p id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</p>
      <p id=plain ondrop="say('dropped')">Plain</p><textarea id=notes></textarea>${OUT}
      <p id=full ondragover="event.dataTransfer.dropEffect = 'none'; return false" ondrop="say('dropped')">Full</p>
      <iframe src="${rig.elsewhere(`<p id=far ondragover="return false" ondrop="this.append(event.dataTransfer.getData('app/row'))">Far`)}"></iframe>`);
    const data = { 'text/plain': 'data', 'app/row': ' row 7' };
    for (const target of ['#plain', '#full']) {
      expect(await fails('drag', { startTarget: '#card', endTarget: target })).toContain('refused the drop');
      expect(await fails('drop', { target, data })).toContain('refused the drop');
    }
    await ok('drop', { target: '#notes', data });
    expect(await value('out.textContent + notes.value')).toBe('data');
    expect(await ok('drop', { target: '#far', data })).toContain('Far row 7');
  });

  test('a drag in a list that reorders under the item succeeds, although the list accepts no drop', async () => {
    await open(
      `<ul id=list><li id=first draggable=true>First<li>Second<li id=last ondragenter="this.after(first)">Last</ul>`,
    );
    await ok('drag', { startTarget: '#first', endTarget: '#last' });
    expect(await value('list.textContent')).toBe('SecondLastFirst');
  });
});

describe('by coordinates', () => {
  const PAD = `<button style="position:fixed;left:100px;top:100px;width:100px;height:50px" onclick="say('pressed ')">Pad</button>${OUT}<div style="height:4000px"></div>`;

  test('a click says what it hit, and a point outside the viewport is refused', async () => {
    await open(PAD);
    expect(await ok('mouse_click_xy', { x: 150, y: 120 })).toMatch(/Clicked button "Pad" at 150,120\.[\s\S]*pressed/);
    expect(await fails('mouse_click_xy', { x: 150, y: 5000 })).toContain('outside the');
  });

  test('move, down, up, drag and wheel reach the page', async () => {
    await open(`${PAD}<script>onmouseup = (e) => say(e.clientX + ',' + e.clientY + ' ')</script>`);
    await ok('mouse_move_xy', { x: 110, y: 110 });
    await ok('mouse_down', {});
    await ok('mouse_up', {});
    await ok('mouse_drag_xy', { startX: 300, startY: 300, endX: 400, endY: 350 });
    await ok('mouse_wheel', { deltaY: 500 });
    expect(await value('[out.textContent, scrollY]')).toEqual(['110,110 pressed 400,350 ', 500]);
  });
});
