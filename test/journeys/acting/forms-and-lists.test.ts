import { describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);

const fieldsOf = (values) => ({ fields: Object.entries(values).map(([target, text]) => ({ target, value: text })) });
const entries = () => value('String(new URLSearchParams(new FormData(document.forms[0])))');

describe('a form that redraws', () => {
  const formWith = ({ kind = 'Bug', title = '', urgent }) => `
    <select name=kind aria-label=Kind><option>Bug<option ${kind === 'Task' ? 'selected' : ''}>Task</select>
    <input name=title aria-label=Title value="${title}"><input name=urgent aria-label=Urgent type=checkbox ${urgent ? 'checked' : ''}>`;
  const byRef = (page) => ({
    [refOf(page, 'combobox "Kind"')]: 'Task',
    [refOf(page, 'textbox "Title"')]: 'Hello',
    [refOf(page, 'checkbox "Urgent"')]: 'true',
  });
  const bySelector = () => ({ '[name=kind]': 'Task', '[name=title]': 'Hello', '[name=urgent]': 'true' });

  test.each([
    ['at once', 'draw()', bySelector],
    ['at once', 'draw()', byRef],
    [
      'after a request and a timer',
      "fetch('/slow?ms=50').then((r) => r.text()).then(() => setTimeout(draw, 200))",
      bySelector,
    ],
    ['after a request', "fetch('/slow?ms=150').then((r) => r.text()).then(draw)", byRef],
    ['only when the last field is reached', "addEventListener('click', () => setTimeout(draw), { once: true })", byRef],
  ])('%s is filled whole (%#)', async (_when, redraw, targets) => {
    const page = await open(`<form id=f>${formWith({})}</form><script>const formWith = ${formWith};
      f.onchange = ({ target }) => {
        const sent = Object.fromEntries(new FormData(f));
        const draw = () => { f.innerHTML = formWith(sent) };
        if (target.name === 'kind') ${redraw};
      }</script>`);
    expect(await ok('fill_form', fieldsOf(targets(page)))).toMatch(/^Filled 3 fields\.$/m);
    expect(await entries()).toBe('kind=Task&title=Hello&urgent=on');
  });

  test('by loading the page again is filled whole', async () => {
    const url = rig.site.page(
      (_request, _response, { searchParams }) =>
        `<form onchange="if (event.target.name === 'kind') submit()">${formWith(Object.fromEntries(searchParams))}</form>`,
    );
    await ok('fill_form', fieldsOf(byRef(await ok('navigate', { url }))));
    expect(await entries()).toBe('kind=Task&title=Hello&urgent=on');
  });

  test('waits for the work that a text field starts when it loses the focus', async () => {
    await open(`<form><input name=zip onchange="fetch('/slow?ms=100').then((r) => r.text()).then(() => { town.value = 'Guess' })">
      <input name=town oninput="inputs++"></form><script>let inputs = 0</script>`);
    await ok('fill_form', fieldsOf({ '[name=zip]': '0150', '[name=town]': 'Oslo' }));
    expect([await entries(), await value('inputs')]).toEqual(['zip=0150&town=Oslo', 1]);
  });

  test('values that rule each other out are an error, and a field that has gone is named', async () => {
    await open(`<input id=a aria-label=Phone oninput="b.value = ''"><input id=b aria-label=Email oninput="a.value = ''">
      <input id=c aria-label=Coupon><input id=d oninput="c.remove()">`);
    expect(await fails('fill_form', fieldsOf({ '#a': '1', '#b': '2' }))).toContain('cleared or reset textbox "Email"');
    expect(await ok('fill_form', fieldsOf({ '#c': '1', '#d': '2' }))).toContain('not read back: textbox "Coupon"');
  });
});

describe('a custom dropdown list', () => {
  const choose = (...values) => ok('select_option', { target: '#box', values });
  const items = (tag, labels = ['Oslo', 'Rome', 'Bern']) =>
    labels.map((label) => `<${tag}>${label}</${tag.split(' ')[0]}>`).join('');
  const TOGGLING = `<script>box.onclick = () => { list.classList.toggle('shut') };
    list.onclick = ({ target }) => { box.textContent = target.textContent; list.classList.add('shut') }</script>`;
  const dropdown = ({ box = '', list, shut = 'display: none', isOpen = false }) => `<style>.shut { ${shut} }</style>
    <a href="/echo">Rome</a><div id=box ${box}><span id=shown><span>Pick one</span></span></div>
    <div id=list class="${isOpen ? '' : 'shut'}">${list}</div>${TOGGLING}`;

  test.each([
    [
      'whose aria-controls names its own label',
      { box: 'role=combobox aria-controls=shown', list: items('div role=option') },
    ],
    ['without roles', { list: `<ul>${items('li')}</ul>` }],
    ['without roles that is open already', { list: items('div'), isOpen: true }],
    ['that is closed by having no height', { list: items('div'), shut: 'height: 0; overflow: hidden' }],
    ['that is closed by being transparent', { list: items('div'), shut: 'opacity: 0; pointer-events: none' }],
  ])('%s can be chosen from', async (_kind, options) => {
    await open(dropdown(options));
    expect(await choose('Rome')).toMatch(/^Chose "Rome" in [^.]*\.$/m);
    expect(await value('box.textContent')).toBe('Rome');
  });

  test('a label may be given by its first words, and a wrong one lists each option once', async () => {
    const list = items('div role=option', ['Oslo (OSL)', 'Rome (FCO)', 'Gate 50']);
    await open(dropdown({ box: 'role=combobox aria-controls=list aria-owns=list', list }));
    expect(await fails('select_option', { target: '#box', values: ['Gate 5'] })).toContain(
      'Choose from: "Oslo (OSL)", "Rome (FCO)", "Gate 50".',
    );
    expect(await choose('Oslo')).toContain('Chose "Oslo (OSL)"');
  });

  test('in a list that is always open, only the item is clicked', async () => {
    await open(
      `<div id=box onclick="clicks.push(event.target.textContent)">${items('div')}</div><script>const clicks = []</script>`,
    );
    expect(await fails('select_option', { target: '#box', values: ['Paris'] })).toContain('Choose from: "Oslo"');
    await choose('Bern');
    expect(await value('clicks')).toEqual(['Bern']);
  });

  test('a search field that comes with the list is typed into', async () => {
    await open(`<button id=box onclick="panel.hidden = false">Pick one</button><input aria-label=Other>
      <div id=panel hidden><input oninput="fetch('/slow?ms=30').then((r) => r.text()).then(() => {
        hits.innerHTML = value === 'Bern' ? '<li><b>Bern</b>e<li><b>Bern</b> (BRN)' : '' })">
      <ul id=hits onclick="box.textContent = event.target.closest('li').textContent; panel.hidden = true"></ul></div>`);
    await choose('Bern (BRN)');
    expect(await value('box.textContent')).toBe('Bern (BRN)');
  });

  test.each(['role=option', ''])('a virtual list is scrolled to the option (%s)', async (role) => {
    await open(`<div id=box role=combobox onclick="list.hidden = false; draw()">Pick one</div>
      <div id=list hidden style="height:200px;overflow:auto" onscroll="draw()" onclick="box.textContent = event.target.textContent; hidden = true">
      <div id=rows style="height:8000px;position:relative"></div></div><script>function draw() {
        const first = Math.floor(list.scrollTop / 20);
        rows.innerHTML = Array.from({ length: 14 }, (_, index) => first + index).filter((row) => row < 400)
          .map((row) => '<div ${role} style="position:absolute;height:20px;top:' + row * 20 + 'px">Room ' + (400 - row) + '</div>').join('');
      }</script>`);
    await choose('Room 39');
    expect(await value('box.textContent')).toBe('Room 39');
  });

  test('a list that loads more at its end is scrolled until the option appears', async () => {
    await open(`<div id=box role=listbox style="height:100px;overflow:auto" onclick="picked = event.target.textContent"></div><script>
      let picked, loading;
      const more = () => { for (let n = 0; n < 10; n++) box.insertAdjacentHTML('beforeend', '<p role=option>Row ' + box.children.length); loading = false };
      box.onscroll = () => { if (!loading && box.scrollTop + 110 > box.scrollHeight) loading = fetch('/slow?ms=100').then((r) => r.text()).then(more) };
      more()</script>`);
    await choose('Row 33');
    expect(await value('picked')).toBe('Row 33');
  });

  test('a list that opens only by keyboard is opened, and a choice that does not show is reported', async () => {
    await open(`<div id=box role=combobox aria-label=City tabindex=0 onkeydown="list.hidden = event.key !== 'ArrowDown'">Pick one</div>
      <div id=list hidden onclick="hidden = true">${items('div role=option')}</div>`);
    expect(await choose('Bern')).toContain('Afterwards combobox "City" shows "Pick one".');
  });
});
