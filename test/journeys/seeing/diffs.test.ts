import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { setUpViewRig, withoutNumbers } from './view-rig.ts';

const rig = setUpViewRig();
const diffAfter = async (script, options) => withoutNumbers(await rig.after(script, options));
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');
const table = (count) =>
  `<table id=t><tr><th>Id<th>Name<th></tr>${repeat(count, (n) => `<tr><td>${n}<td>Item ${n}<td><button>Edit</button>`)}</table>`;

describe('a diff', () => {
  test('says what was added, changed and removed, and nothing when nothing was', async () => {
    await rig.open(`<h1>Shop</h1><p>Cart</p><p id=count>0</p><input id=q aria-label=Search><button id=go>Go</button>
      <div role=status id=note></div>${table(3)}`);
    expect(await diffAfter('q.focus()')).toBe('');
    const text = await diffAfter(`count.textContent = 1; q.value = 'tea'; go.remove(); note.textContent = 'Added';
      t.rows[2].cells[1].append(' (sold out)')`);
    expect(text).toMatchInlineSnapshot(`
      "  Cart
      ~ 1
      ~ textbox "Search" [ref]: tea
      - button "Go"
      + status: Added
        table [ref] [rows=3]
      ~  |2 | Item 2 (sold out) | button "Edit" [ref] |"
    `);
  });

  test('leaves out text that is redrawn unchanged, and gives the new refs of controls', async () => {
    await rig.open('<div id=app><p>Same words</p><button>Go</button></div>');
    expect(await diffAfter('app.innerHTML += ""')).toBe('- button "Go"\n+ button "Go" [ref]');
  });

  test('shows a new order', async () => {
    await rig.open('<ul id=l><li>a<li>b<li>c</ul>');
    expect(await diffAfter('l.prepend(l.lastChild)')).toMatchInlineSnapshot(`"~ * c [moved to the top]"`);
  });

  test('is tracked for each client, and a reply that was never sent does not count as seen', async () => {
    await rig.open('<h1>Same</h1><p id=p>One</p>');
    expect((await rig.view.changes(rig.viewer('other'))).kind).toBe('page');
    expect(await diffAfter(`p.textContent = 'Second'`)).toBe('~ Second');
    await rig.view.changes({ seat: 'other', signal: AbortSignal.abort() });
    expect((await rig.view.changes(rig.viewer('other'))).text).toContain('~ Second');
  });

  test.each([
    ['a modal dialog', 'd.showModal()', 'd.close()'],
    ['an inert page', 'app.inert = true; d.show()', 'app.inert = false; d.close()'],
    [
      'a page hidden behind a backdrop',
      `app.ariaHidden = 'true'; back.hidden = false; d.show()`,
      `app.ariaHidden = null; back.hidden = true; d.close()`,
    ],
  ])('under %s shows only the dialog, and afterwards what changed behind it', async (_, open, close) => {
    await rig.open(`<div id=app><h1>Files</h1><p id=p>3 files</p><button>Delete</button></div>
      <div id=back hidden style="position:fixed;inset:0"></div><dialog id=d aria-label="Sure?"><button>Yes</button></dialog>`);
    expect(await diffAfter(open)).toBe('+ dialog "Sure?" [ref]\n+  button "Yes" [ref]');
    expect(await diffAfter(`p.textContent = '2 files'`)).toBe('');
    expect(await diffAfter(close)).toBe('+ 2 files\n- dialog "Sure?"');
    await rig.page.evaluate(open);
    expect(await rig.snapshot()).not.toContain('Delete');
  });

  test('does not repeat what the client filled in, unless the field holds other text too', async () => {
    await rig.open(`<input id=a aria-label=A><input id=b aria-label=B><input id=c aria-label=C>
      <input id=d aria-label=D type=checkbox><input id=e aria-label=E type=checkbox>`);
    for (const [id, value] of Object.entries({ a: 'tea', b: 'tea', c: 'tea', d: 'true', e: 'false' })) {
      rig.view.noteFilled('agent', (await rig.resolve(`#${id}`)).element, value);
    }
    expect(
      await diffAfter(`a.value = c.value = 'tea'; b.value = 'TEA'; c.ariaInvalid = d.checked = e.checked = true`),
    ).toBe('~ textbox "B" [ref]: TEA\n~ textbox "C" [ref] [invalid]: tea\n~ checkbox "E" [ref] [checked]');
    await rig.after(`a.value = ''`);
    expect(await diffAfter(`a.value = 'tea'`)).toBe('~ textbox "A" [ref]: tea');
  });

  test('says why the browser refused to submit a form', async () => {
    await rig.open('<form><input type=email aria-label=Mail><button>Send</button></form>');
    await rig.page.fill('input', 'ada');
    await rig.page.click('button');
    expect(await rig.changes()).toMatch(/textbox "Mail" .*\[invalid=.*@.*\]: ada/);
  });
});

describe("a site's header and footer", () => {
  const links = repeat(8, (n) => `<a href=/${n}>Section ${n}</a> `);
  const page = (extra, body) =>
    `<header>${links}${extra}<input aria-label=Search></header><main>${body}</main><footer>${links}</footer>`;
  const visit = async (...parts) => withoutNumbers(await rig.open(page(...parts)));

  test('are shown once, and then only where they differ or can be filled in', async () => {
    expect(await visit('<a href=/in>Sign in</a>', 'One')).toContain('link "Section 8"');
    expect(await visit('<a href=/out>Sign out</a>', '<h1>Two</h1><p>Words')).toMatchInlineSnapshot(`
      "banner: as before, with
       - link "Sign in"
       + link "Sign out" [ref]
       textbox "Search" [ref]
      main [ref]
      heading "Two" [ref] [level=1]
      Words
      contentinfo: as before"
    `);
    expect(await visit('<a href=/out>Sign out</a>', 'Three')).not.toContain('Sign');
    expect(await rig.snapshot()).toContain('link "Section 8"');
  });

  test('are shown whole to a client that has opened an address, and to one that never saw them', async () => {
    await visit('', 'One');
    rig.view.startOver('agent');
    expect(await visit('', 'Two')).not.toContain('as before');
    await rig.page.goto(rig.serve(page('', 'Three')));
    expect((await rig.view.changes(rig.viewer('newcomer'))).text).not.toContain('as before');
    expect((await rig.view.changes(rig.viewer())).text).toMatch(/banner: as before.*new refs: use browser_find/s);
  });
});

describe('a list that comes back', () => {
  const rows = (row) => `<ul>${repeat(30, (n) => `<li>${row(n)}`)}</ul>`;
  const ticket = (n) => `<a href=#${n}>Ticket ${100 + n}</a> is open since day ${n}`;
  const draw = (html) => diffAfter(`view.innerHTML = ${JSON.stringify(html)}`);
  async function leaveAndReturn(first, second) {
    rig.view.startOver('agent');
    await rig.open(`<h1>Desk</h1><div id=view>${first}</div>`);
    await draw('<h2>One ticket</h2>');
    return draw(second);
  }

  test('is shown in full only at its ends and where it differs, and its links are found by their text', async () => {
    const changed = (n) => (n === 15 ? ticket(n).replace('open', 'closed') : ticket(n));
    expect(await leaveAndReturn(rows(ticket), rows(changed))).toMatchInlineSnapshot(`
      "- heading "One ticket" [level=2]
      + * link "Ticket 101" [ref] is open since day 1
      + 12 items as before
      + * link "Ticket 114" [ref] is open since day 14
      + * link "Ticket 115" [ref] is closed since day 15
      + * link "Ticket 116" [ref] is open since day 16
      + 13 items as before
      + * link "Ticket 130" [ref] is open since day 30"
    `);
    expect((await rig.view.resolve('text=Ticket 107', rig.viewer())).label).toBe('link "Ticket 107"');
    expect(await rig.snapshot()).toContain('link "Ticket 107"');
  });

  test('is compared with its last version, also on a new page', async () => {
    const later = (n) => ticket(n).replace('open', n === 15 || n === 28 ? 'closed' : 'open');
    await leaveAndReturn(rows(ticket), rows(later));
    await rig.open('<h1>Elsewhere</h1>');
    const text = await rig.open(rows(ticket));
    expect(text).toMatch(/12 items as before.*Ticket 115" \S+ is open.*Ticket 128" \S+ is open/s);
  });

  test.each([
    ['a button', (n) => `${ticket(n)} <button>Close ${n}</button>`],
    ['links of one name', (n) => `${ticket(n)} <a href=#edit${n}>Edit</a>`],
  ])('is shown in full if each row has %s', async (_, row) => {
    const text = await leaveAndReturn(rows(row), rows(row));
    expect(text).toContain('Ticket 107');
    expect(text).not.toContain('as before');
  });

  test('is shown in full after the client has opened an address', async () => {
    await leaveAndReturn(rows(ticket), '');
    rig.view.startOver('agent');
    expect(await rig.open(rows(ticket))).toContain('Ticket 107');
  });
});

describe.each([120, 1500])('a table of %i rows', (count) => {
  const html = `<h1>Stock</h1><p id=note hidden>Saved</p>${table(count)}<h2>Add</h2><input aria-label=Name><a href=/2>Next</a>`;

  test('is cut to what is in view and an outline, and changes out of view are still reported', async () => {
    await rig.page.goto(rig.serve(html));
    const { text } = await rig.view.changes(rig.viewer());
    const shown = text.match(/Item \d+/g).length;
    expect(shown).toBeLessThan(35);
    expect(withoutNumbers(text)).toContain(
      ` … ${count - shown} rows\nheading "Add" [ref] [level=2]\ntextbox "Name" [ref]\nlink "Next" [ref]`,
    );
    expect(text).toMatch(/Cut at .*browser_find/);

    expect(await diffAfter(`t.rows[100].cells[1].textContent = 'Renamed'`)).toMatch(
      /^ {2}table .*\n(- 1 row\n)?[+~] {2}\|100 \| Renamed \| button "Edit" \[ref\] \|$/,
    );
    expect(await diffAfter(`t.insertRow().innerHTML = '<td>new<td>Last<td>'`)).toContain('+  | new | Last |');
    const scrolled = await diffAfter('t.rows[60].scrollIntoView()', { scrolled: true });
    expect(scrolled).toContain('| Item 61 |');
    expect(scrolled).not.toMatch(/Item 5 |^[-+]/m);
    expect(await diffAfter('note.hidden = false')).toContain('+ Saved');

    const filtered = await diffAfter(
      `for (const row of [...t.rows].slice(1)) if (row.cells[0].textContent !== '110') row.remove()`,
    );
    expect(filtered).toContain('|110 | Item 110 | button "Edit" [ref] |');
    expect(filtered).toContain('[rows=1]');
    expect(filtered.length).toBeLessThan(300);
  });
});

test('a filter shows the rows that are left, and clearing it only those in view', async () => {
  await rig.open(table(200));
  const filter = (text) => diffAfter(`for (const row of t.rows) row.hidden = !row.textContent.includes('${text}')`);
  const filtered = await filter('Item 15');
  expect(filtered.match(/Item \d+/g)).toEqual(['Item 15', ...Array.from({ length: 10 }, (_, n) => `Item 15${n}`)]);
  expect(filtered.match(/^-.*/gm)).toHaveLength(1);
  const cleared = await filter('');
  expect(cleared).toContain('[rows=200]');
  expect(cleared.match(/Item \d+/g).length).toBeLessThan(35);
});

test.each([
  ['tiny links', `<p style="font-size:4px">${repeat(3000, (n) => `see <a href=/${n}>topic ${n}</a>, `)}`],
  ['one endless word', `<p style="word-break:break-all;font-size:3px">${'x9Zq'.repeat(50_000)}`],
  ['Chinese text', `<p style="font-size:4px">${'浏览器为代理提供真实而隔离的环境。'.repeat(2000)}`],
  ['emoji', `<p style="font-size:4px">${'🦩🧬🪐 '.repeat(3000)}`],
  ['a log', `<pre style="font-size:2px">${repeat(1500, (n) => `2030-01-01 12:00:${n} GET /a/${n * 7919} 200\n`)}`],
  [
    'deep nesting',
    repeat(200, (n) => `<div role=group aria-label="Level ${n}" style="font-size:2px"><button>B${n}</button>`),
  ],
  [
    'huge fields',
    repeat(
      40,
      () => `<textarea>${'word '.repeat(5000)}</textarea><select>${repeat(300, (n) => `<option>Choice ${n}`)}</select>`,
    ),
  ],
])('%s stay within the budgets, counted by a real tokenizer', async (_, html) => {
  await rig.page.goto(rig.serve(html));
  const { text } = await rig.view.changes(rig.viewer());
  expect(encode(text).length).toBeGreaterThan(500);
  expect(encode(text).length).toBeLessThan(2200);
  const snapshot = await rig.view.snapshot(rig.viewer());
  expect(encode(snapshot).length).toBeLessThan(6600);
  expect(snapshot.length).toBeLessThan(31_000);
});

test('a huge page still shows a dialog and a bar that are fixed to the screen from its far end', async () => {
  const text = await rig.open(`${repeat(3000, (n) => `<div><p>Line ${n}</p></div>`)}
    <div>End<div style="position:fixed;bottom:0;left:0;right:0;height:50px"><button>Accept</button></div></div>
    <div>End<div role=dialog style="position:fixed;top:99px;left:200px"><button>Close</button></div></div>`);
  expect(text).toContain('button "Accept"');
  expect(text).toContain('button "Close"');
});

// Asking Chromium for handlers across worlds corrupts its heap, and the renderer dies some collections later.
test('looking for click handlers again and again does not crash the page', async () => {
  await rig.open(`<div id=list></div><script>let turn = 0;
    list.onclick = () => { turn++; list.innerHTML = Array.from({ length: 12 }, (_, n) => '<div>Row ' + (turn * 12 + n) + '</div>').join('') }</script>`);
  const crashed = new Promise((resolve) => rig.page.once('crash', () => resolve('crashed')));
  for (let turn = 1; turn <= 25; turn++) {
    expect(await Promise.race([crashed, rig.after('list.onclick()')])).toContain(`Row ${turn * 12}`);
  }
});

test('a long list counts the items that went out of view', async () => {
  await rig.open(`<ul id=list>${repeat(400, (n) => `<li>Item ${n}`)}</ul>`);
  expect(await diffAfter('list.children[300].remove(); list.children[200].remove()')).toBe('- 2 items out of view');
  expect(await diffAfter('list.children[0].remove()')).not.toContain('out of view');
});
