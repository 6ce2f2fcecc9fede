import { describe, expect, test } from 'vitest';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);
const at = (x, y) => ({ x, y });

/** A canvas that notes the pointer's events, in its own coordinates. */
const pad = (
  size = 'width=400 height=300',
) => `<canvas id=pad ${size} style="margin:40px;display:block"></canvas><script>
  const marks = [];
  for (const type of ['pointerdown', 'pointermove', 'pointerup'])
    pad.addEventListener(type, (e) => marks.push({ type, x: e.offsetX, y: e.offsetY, pressed: e.buttons > 0 }))</script>`;

describe('a position within the target', () => {
  test('is where a click and a hover go, also far down a target that is larger than the view', async () => {
    await open(pad('width=400 height=3000'));
    expect(await ok('click', { target: '#pad', position: at(30, 2500) })).toContain('at 30,2500.');
    expect(await value('marks.at(-1)')).toMatchObject({ type: 'pointerup', x: 30, y: 2500 });
    await ok('hover', { target: '#pad', position: at(0, 0) });
    expect(await value('marks.at(-1)')).toMatchObject({ type: 'pointermove', x: 0, y: 0 });
  });

  test("is refused outside the target, and the error gives the target's size", async () => {
    await open(pad());
    expect(await fails('click', { target: '#pad', position: at(450, 10) })).toMatch(/invalid_argument.*400x300/);
    expect(await fails('drag', { startTarget: '#pad', path: [at(10, 10), at(10, 9000)] })).toContain('outside the');
    expect(await fails('drag', { startTarget: '#pad' })).toContain('would end where it starts');
    expect(await value("marks.filter(({ type }) => type === 'pointerdown')")).toEqual([]);
  });

  test('makes the reply name the control at that position', async () => {
    await open('<div id=card style="height:200px"><button style="width:80px;height:30px">Delete</button></div>');
    expect(await ok('click', { target: '#card', position: at(20, 10) })).toContain('Clicked button "Delete"');
  });
});

test('a click with hold triggers a long press', async () => {
  await open(
    `<button onpointerdown="window.since = event.timeStamp" onpointerup="if (event.timeStamp - since > 300) this.after('Options')">Photo</button>`,
  );
  expect(await ok('click', { target: 'button', hold: 400 })).toMatch(/held for 400 ms[\s\S]*Options/);
});

describe('a drag within one element', () => {
  test('draws along its path and nowhere else', async () => {
    await open(pad());
    const path = [at(50, 200), at(250, 200)];
    await ok('drag', {
      startTarget: '#pad',
      endTarget: '#pad',
      startPosition: at(50, 50),
      path,
      endPosition: at(250, 50),
    });
    const stroke = await value('marks.filter(({ pressed }) => pressed)');
    expect(stroke.filter(({ x, y }) => x !== 50 && x !== 250 && y !== 200)).toEqual([]);
    expect(stroke).toEqual(expect.arrayContaining(path.map((point) => expect.objectContaining(point))));
    expect([stroke[0], await value('marks.at(-1)')]).toMatchObject([at(50, 50), { type: 'pointerup', ...at(250, 50) }]);
  });

  test('selects a range of text, and says which', async () => {
    await open('<p style="font:20px monospace;width:30ch">one two three four five</p>');
    const letter = await value("document.querySelector('p').offsetWidth / 30");
    const range = { startPosition: at(4 * letter, 10), endPosition: at(13 * letter, 10) };
    expect(await ok('drag', { startTarget: 'p', ...range })).toContain('Selected "two three".');
  });

  test('resizes a box by its corner', async () => {
    await open('<textarea style="box-sizing:border-box;width:200px;height:100px"></textarea>');
    await ok('drag', { startTarget: 'textarea', startPosition: at(196, 96), endPosition: at(296, 176) });
    expect(
      await value(
        "(({ offsetWidth, offsetHeight }) => [offsetWidth, offsetHeight])(document.querySelector('textarea'))",
      ),
    ).toEqual([300, 180]);
  });
});

describe('a drag between elements', () => {
  /** A card that follows the pointer. `onStart` and `onOver` run when it sets off and when it first meets the bin. */
  const board = ({
    onStart = '',
    onOver = '',
    delay = 0,
    bin = 'style="width:200px;height:50px"',
  }) => `<body style="user-select:none"><div id=top></div>
    <div id=card class=card style="width:90px;height:40px;background:tan">Card</div><div id=gap style="height:150px"></div>
    <div id=bin ${bin}>Bin</div><p id=out></p><script>
    let state = 'idle', ready, met;
    const under = (e) => document.elementsFromPoint(e.clientX, e.clientY).some(({ id }) => id === 'bin');
    card.onpointerdown = () => { state = 'pressed'; if (${delay}) setTimeout(() => { ready = true }, ${delay}); else ready = true };
    card.onclick = () => out.append('Opened');
    onpointermove = (e) => {
      if (state === 'pressed') { state = ready ? 'dragging' : 'idle'; if (ready) { ${onStart} } }
      if (state === 'dragging' && under(e) && !met) { met = true; ${onOver} }
    };
    onpointerup = (e) => { if (state === 'dragging' && under(e)) out.append('Binned'); state = 'idle' }</script>`;
  const drag = { startTarget: '#card', endTarget: '#bin' };

  test.each([
    ['is pushed down as the drag begins', { onStart: "gap.style.height = '300px'" }],
    ['is pushed down as the mouse arrives', { onOver: "gap.style.height = '300px'" }],
    [
      'looks like the card, and moves up as the card is lifted',
      { onStart: "card.style.position = 'absolute'", bin: 'class=card style="width:90px;height:40px"' },
    ],
    ['is redrawn as the drag begins', { onStart: 'bin.outerHTML = bin.outerHTML' }],
    ['lies under a clear shield', { onStart: "out.innerHTML = '<i style=position:fixed;inset:0></i>'" }],
    ['takes only a drag that begins after a delay', { delay: 200 }],
  ])('ends on a zone that %s', async (_how, page) => {
    await open(board(page));
    expect(await ok('drag', drag)).toContain('Binned');
  });

  test.each([
    ['goes', 'bin.remove()', 'is not visible'],
    [
      'is covered',
      "gap.innerHTML = '<div style=position:fixed;inset:0;background:white>Sign in again</div>'",
      'is covered by',
    ],
  ])('returns to its start, and clicks nothing, when the zone %s', async (_how, onStart, reason) => {
    await open(board({ onStart }));
    expect(await fails('drag', drag)).toMatch(new RegExp(`${reason}.*went back to its start[\\s\\S]*Changes:`));
    expect(await value('[out.textContent, state]')).toEqual(['', 'idle']);
  });

  test.each([
    ['#b', '#e', 'acdeb'],
    ['#e', '#b', 'aebcd'],
    ['#b', '#c', 'acbde'],
  ])(
    'takes %s to the place of %s in a list that swaps items under the mouse',
    async (startTarget, endTarget, order) => {
      const items = [...'abcde'].map(
        (id, row) => `<li id=${id} class="${row % 2 ? 'odd' : 'even'} row" draggable=true>${id}`,
      );
      await open(`<style>li{height:40px}</style><ul id=list>${items.join('')}</ul><script>let held;
      list.ondragstart = (e) => { held = e.target };
      list.ondragover = ({ target }) => {
        if (target.localName === 'li') target[held.compareDocumentPosition(target) & 4 ? 'after' : 'before'](held);
        return false }</script>`);
      await ok('drag', { startTarget, endTarget });
      expect(await value('list.textContent')).toBe(order);
    },
  );

  test('leaves a slider as it was when its end cannot be reached', async () => {
    await open(`<div style="position:relative;height:30px"><i id=mark style="position:absolute;left:320px;pointer-events:none">80</i>
      <b id=knob style="position:absolute;left:190px;width:20px;height:30px;background:navy"></b></div><output id=level>50</output><script>
      knob.onpointerdown = ({ pointerId }) => { knob.setPointerCapture(pointerId);
        knob.onpointermove = (e) => { level.value = Math.round(Math.max(0, e.clientX - 8) / 4) } };
      knob.onpointerup = () => { knob.onpointermove = null }</script>`);
    expect(await fails('drag', { startTarget: '#knob', endTarget: '#mark' })).toContain('cannot reach');
    expect(await value('level.value')).toBe('50');
  });

  test('cancels a native drag when its end target never appears', async () => {
    await open(`<div ondragover="return false" ondrop="window.dropped = true"><p id=card draggable=true ondragend="window.ended = true">Card</p></div>
      <p id=bin hidden>Bin</p>`);
    expect(await fails('drag', drag)).toContain('is not visible');
    expect(await value('[window.ended, window.dropped ?? false]')).toEqual([true, false]);
  });

  test.each([
    ['says so', 'style="-webkit-user-drag:none"', true],
    ['adds nothing if the page took the press for itself', 'onmousedown="return false"', false],
    ['adds nothing if the page declined it', 'ondragstart="return false"', false],
  ])('%s, when the browser begins no drag of what is marked draggable', async (_, attribute, isTold) => {
    await open(`<p id=card draggable=true ${attribute}>Card</p><p id=bin style="margin-top:200px">Bin</p>`);
    expect((await ok('drag', drag)).includes('the browser began no drag of it')).toBe(isTold);
  });

  test('picks up nothing else that comes under the mouse, by coordinates too', async () => {
    const page = `<p id=card style="margin:0;height:40px" onpointermove="trap.hidden = false">Card</p><p id=bin style="margin-top:200px">Bin</p>
      <button id=trap hidden onpointerdown="window.trapped = true" style="position:fixed;left:0;top:0;width:100%;height:99px">Trap</button>`;
    for (const [tool, args] of [
      ['drag', drag],
      ['mouse_drag_xy', { startX: 50, startY: 20, endX: 50, endY: 255 }],
    ]) {
      await open(page);
      await fails(tool, args);
      expect(await value('window.trapped ?? false')).toBe(false);
      await ok('mouse_move_xy', { x: 5, y: 500 });
    }
  });
});
