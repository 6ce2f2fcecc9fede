import { describe, expect, test } from 'vitest';
import { setUpWorkerRig } from '../acting/rig.ts';
import { numbersIn, repeat, upTo } from './numbered.ts';
import { refOf } from './view-rig.ts';

const rig = setUpWorkerRig();
const { open } = rig;
const click = (target) => rig.agent.ok('browser_click', { target });

async function readAll(args = {}) {
  const pages = [await rig.agent.ok('browser_read', args)];
  for (let page = 2; pages.at(-1).includes(`page=${page}`); page++) {
    pages.push(await rig.agent.ok('browser_read', { ...args, page }));
  }
  return pages;
}

describe('a ref never names another element', () => {
  test('after a button is put in front of it', async () => {
    const text =
      await open(`<p id=out></p><div id=bar onclick="out.textContent = 'Pressed ' + event.target.textContent">
      <button>One</button><button>Two</button><button>Three</button></div>`);
    await rig.agent.ok('browser_evaluate', {
      function: `() => bar.insertAdjacentHTML('afterbegin', '<button>Zero</button>')`,
    });
    await rig.agent.ok('browser_snapshot');
    expect(await click(refOf(text, 'button "Two"'))).toContain('Pressed Two');
  });

  test('after its row is reused for another record', async () => {
    const text =
      await open(`<p id=out></p><ul>${repeat(2, (n) => `<li><b>Order ${n}</b> <button onclick="out.append('Deleted')">Delete</button>`)}</ul>
      <button onclick="document.querySelectorAll('b').forEach((b, i) => b.textContent = 'Order ' + (i + 3))">Next</button>`);
    const turned = await click(refOf(text, 'button "Next"'));
    expect(await rig.agent.fails('browser_click', { target: refOf(text, 'button "Delete"', 'Order 1') })).toContain(
      'stale_ref',
    );
    expect(await rig.agent.ok('browser_snapshot')).not.toContain('Deleted');
    expect(await click(refOf(turned, 'button "Delete"', 'Order 3'))).toContain('Deleted');
  });
});

test('forms in a same-origin and a cross-origin frame can be filled', async () => {
  const form = (name) =>
    rig.site.page(
      `<form onsubmit="this.replaceWith('Got ' + this.v.value); return false"><input name=v aria-label=${name}></form>`,
    );
  const text = await open(
    `<iframe src="${form('Near')}"></iframe><iframe src="${form('Far').replace('127.0.0.1', 'localhost')}"></iframe>`,
  );
  for (const name of ['Near', 'Far']) {
    const target = refOf(text, `textbox "${name}"`);
    expect(await rig.agent.ok('browser_type', { target, text: `${name} text`, submit: true })).toContain(
      `Got ${name} text`,
    );
  }
});

test("a web component's menu and a div with only a handler can be clicked", async () => {
  const text = await open(`<x-menu></x-menu><div id=plain style="cursor:pointer">Archive</div><p id=out></p><script>
    plain.addEventListener('click', () => out.textContent = 'Archived');
    const root = document.querySelector('x-menu').attachShadow({ mode: 'closed' });
    root.innerHTML = '<button>File</button><div role=menu hidden><div role=menuitem>Export</div></div>';
    root.firstChild.onclick = () => root.lastChild.hidden = false;
    root.lastChild.onclick = () => out.textContent = 'Exported';</script>`);
  expect(await click(refOf(await click(refOf(text, 'button "File"')), 'menuitem "Export"'))).toContain('Exported');
  expect(await click(refOf(text, 'clickable "Archive"'))).toContain('Archived');
});

test('a combobox is typed into, and a div listbox and a select are chosen from by label', async () => {
  const text = await open(`<input role=combobox aria-label=City>
    <div role=listbox aria-label=Fruit onclick="event.target.ariaSelected = true"><div role=option>Fig</div><div role=option>Kiwi</div></div>
    <select aria-label=Country>${repeat(200, (n) => `<option value=${n}>Land ${n}`)}</select>`);
  expect(await rig.agent.ok('browser_type', { target: refOf(text, 'combobox "City"'), text: 'Oslo' })).toContain(
    ': Oslo',
  );
  const choose = (label, value) =>
    rig.agent.ok('browser_select_option', { target: refOf(text, label), values: [value] });
  expect(await choose('listbox "Fruit"', 'Kiwi')).toMatch(/option "Kiwi" \[ref=e\d+\] \[selected\]/);
  expect(text).not.toContain('Land 170');
  expect(await rig.agent.ok('browser_find', { text: 'land 170' })).toMatch(
    /combobox "Country" .*\[option="Land 170"\]/,
  );
  expect(await choose('combobox "Country"', 'Land 170')).toContain(': Land 170');
});

test('every row of a list that draws 12 at a time can be read', async () => {
  const text =
    await open(`<div id=list style="height:240px;overflow:auto"><div id=all style="height:20000px;position:relative">
    ${'<div style="position:absolute;height:20px"></div>'.repeat(12)}</div></div><script>
    list.onscroll = () => { const first = Math.min(988, Math.floor(list.scrollTop / 20));
      for (let n = first; n < first + 12; n++) { const row = all.children[n % 12]; row.style.top = n * 20 + 'px'; row.textContent = 'Row ' + (n + 1) + '.' } };
    list.onscroll()</script>`);
  const target = refOf(text, 'scrollable');
  expect(await rig.agent.ok('browser_scroll', { target })).toContain('Row 13.');
  expect(await rig.agent.ok('browser_find', { text: 'Row 900.' })).toMatch(/No matches.*browser_read/s);
  expect(await rig.agent.ok('browser_read')).toContain(`target=${target} scroll=true`);
  const position = () => rig.agent.ok('browser_evaluate', { function: '() => list.scrollTop' });
  const before = await position();
  const rows = numbersIn((await readAll({ target, scroll: true })).join('\n'), /Row (\d+)\./g);
  expect(rows).toEqual(upTo(1000));
  expect(numbersIn(await position(), /^(\d+)$/gm)).toEqual(numbersIn(before, /^(\d+)$/gm));
});

test('every row of a virtual list that the window scrolls is read, and the snapshot says that there are more', async () => {
  const text = await open(`<header style="position:sticky;top:0">Shop</header>
    <div id=list style="position:relative;height:4000px"></div><footer>The end</footer><script>
    (onscroll = () => {
      const first = Math.floor(scrollY / 40);
      list.innerHTML = Array.from({ length: Math.min(22, 100 - first) }, (_, n) =>
        '<div style="position:absolute;top:' + (first + n) * 40 + 'px">Row ' + (first + n + 1) + '.</div>').join('');
    })()</script>`);
  expect(text).toContain('browser_read with scroll=true');
  expect(numbersIn(await rig.agent.ok('browser_read', { scroll: true }), /Row (\d+)\./g)).toEqual(upTo(100));
});

test('a feed is read to its end', async () => {
  const text = await open(`<div id=feed></div><p id=end>More</p><script>
    const load = () => { for (let n = 0; n < 10; n++) feed.innerHTML += '<p style="height:90px">Post ' + (feed.children.length + 1) };
    load();
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && feed.children.length < 30 && setTimeout(load, 100))
      .observe(end)</script>`);
  expect(text).not.toContain('scroll=true');
  expect(numbersIn(await rig.agent.ok('browser_read', { scroll: true }), /Post (\d+)/g)).toEqual(upTo(30));
});

test('a 5,000-row table is cut, and find, scroll and read reach every row', async () => {
  const text = await open(`<table onclick="event.target.textContent = 'Done'"><tr><th>Id<th>Name<th></tr>
    ${repeat(5000, (n) => `<tr><td>${n}<td>Item ${n}<td><button>Pick</button>`)}</table>`);
  expect(text.length).toBeLessThan(3000);
  expect(text).toMatch(/\[rows=5000\][\s\S]*… 49\d\d rows[\s\S]*Cut/);

  const found = await rig.agent.ok('browser_find', { text: 'item 4321' });
  expect(found).toMatch(/1 match:[\s\S]*\| Id \| Name \|.*\n \|4321 \| Item 4321 \|/);
  expect(await click(refOf(found, 'button "Pick"'))).toMatch(/Item 4321 \| button "Done"/);
  expect(numbersIn(await rig.agent.ok('browser_scroll'), /Item (\d+)/g).at(-1)).toBeGreaterThan(4340);

  const pages = await readAll();
  expect(numbersIn(pages.join('\n'), /Item (\d+)/g)).toEqual(upTo(5000));
  for (const page of pages) expect(page).toContain('| Id | Name |  |\n|---|---|---|\n');
  expect(await rig.agent.fails('browser_read', { page: 99 })).toContain(`1 to ${pages.length}`);
});

test('text that is found gets a ref, and a bad search says what is wrong', async () => {
  await open(`<p style="margin-top:3000px">Order total</p><p>$12</p><p>${'a'.repeat(50)}!</p>`);
  const found = await rig.agent.ok('browser_find', { text: 'order TOTAL' });
  expect(found).toMatch(/text \[ref=e\d+\]: Order total\n\$12/);
  expect(await rig.agent.ok('browser_read', { target: refOf(found, 'text') })).toContain('>\nOrder total\n<');
  expect(await rig.agent.fails('browser_find', {})).toContain('either text or regex');
  expect(await rig.agent.fails('browser_find', { regex: '(' })).toContain('invalid_argument');
  expect(await rig.agent.fails('browser_find', { regex: '^(a+)+$' })).toContain('takes too long');
  await open('<p>Short');
  expect(await rig.agent.fails('browser_read', { scroll: true })).toContain('no virtual list');
});
