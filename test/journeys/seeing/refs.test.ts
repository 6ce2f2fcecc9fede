import { describe, expect, test } from 'vitest';
import { refOf, setUpViewRig, withoutNumbers } from './view-rig.ts';

const rig = setUpViewRig();
const failure = (query) =>
  rig.resolve(query).then(
    ({ label }) => ({ resolved: label }),
    (error) => error,
  );
const rows = (make, ...records) => records.map(make).join('');
const tableOf = (...records) =>
  `<table>${rows((cells) => `<tr><td>${cells.join('<td>')}<td><button>Delete</button>`, ...records)}</table>`;
const setText = (selector, text) => `document.querySelector('${selector}').firstChild.data = '${text}'`;

describe('a ref goes stale when its row is reused', () => {
  test.each([
    ['a table row', tableOf(['Ann'], ['Bob']), setText('td', 'Cy')],
    ['the only row', tableOf(['Invoice', '1001']), setText('td + td', '1002')],
    ['rows that differ in a figure alone', tableOf(['Seat', '1'], ['Seat', '2']), setText('td + td', '3')],
    ['rows that differ in a time alone', tableOf(['09:00', 'Free'], ['10:00', 'Free']), setText('td', '11:00')],
    ['a numbered row', tableOf(['1', 'Ann'], ['2', 'Bob']), setText('td + td', 'Cy')],
    [
      'the same name with another address',
      tableOf(['Ann', 'a@x.test'], ['Bob', 'b@x.test']),
      setText('td + td', 'c@x.test'),
    ],
    [
      'divs',
      rows((name) => `<div><span>${name}</span><button>Delete</button></div>`, 'Ann', 'Bob'),
      setText('span', 'Cy'),
    ],
    [
      'a grid of divs with a cell of buttons',
      rows(
        (name) =>
          `<div class=r><div class=c><b>${name}</b><b>x</b></div><div class=c><button>Edit</button><button>Delete</button></div></div>`,
        'Ann',
        'Bob',
      ),
      setText('b', 'Cy'),
    ],
    [
      'a list of buttons inside the row',
      `<ul>${rows((name) => `<li><b>${name}</b><ul><li><button>Edit</button><li><button>Delete</button></ul>`, 'Ann', 'Bob')}</ul>`,
      setText('b', 'Cy'),
    ],
    [
      'a key alone',
      `<ul>${rows((id) => `<li data-id=${id}>Untitled <button>Delete</button>`, 1, 2)}</ul>`,
      `document.querySelector('li').dataset.id = 3`,
    ],
    [
      'a row of fields',
      tableOf(['<input value=Ann>'], ['<input value=Bob>']),
      `document.querySelector('input').value = 'Bob'`,
    ],
  ])('%s', async (_, html, reuse) => {
    const ref = refOf(await rig.open(html), 'button "Delete"');
    await rig.page.evaluate(reuse);
    const error = await failure(ref);
    expect(error).toMatchObject({ code: 'stale_ref' });
    const successor = refOf(error.details.dom_snapshot, 'button "Delete"');
    expect(successor).not.toBe(ref);
    await rig.snapshot();
    expect(await failure(ref)).toMatchObject({ code: 'stale_ref' });
  });
});

describe('a ref stays valid while its row shows the same record', () => {
  const cart = tableOf(['Tea', '1', '$5.00', '2 minutes ago'], ['Jam', '1', '$1,204.00', '12:00']);
  test.each([
    ['its quantity and price change', cart, `${setText('td + td', '2')}; ${setText('td + td + td', '$10.00')}`],
    ['a time in it ticks', cart, setText('td + td + td + td', '3 minutes ago')],
    ['it is moved', cart, `const row = document.querySelector('tr'); row.parentNode.append(row)`],
    ['its button is relabelled', cart, setText('button', 'Undo')],
    ['a menu opens in it', cart, `document.querySelector('button').after('Are you sure?')`],
    [
      'the status beside it changes',
      '<div class=box><p>Idle</p><button>Delete</button></div><div class=box><p>Help</p><button>Ask</button></div>',
      setText('p', 'Working'),
    ],
  ])('%s', async (_, html, change) => {
    const ref = refOf(await rig.open(html), 'button "Delete"');
    await rig.after(change);
    expect((await rig.resolve(ref)).ref).toBe(ref);
  });

  test('when another editor beside it is typed into', async () => {
    const text = await rig.open(
      rows((name) => `<div><div contenteditable aria-label=${name}>Old</div></div>`, 'a', 'b'),
    );
    const ref = refOf(text, 'textbox "a"');
    await (await rig.resolve(ref)).locator.fill('New');
    expect(await rig.changes()).toBe(`~ textbox "a" [ref=${ref}]: New`);
  });

  test('when its field is typed into, or the message under a form field changes', async () => {
    const group = (name) =>
      `<div class=field><label for=${name}>${name}</label><input id=${name}><p>Required</p></div>`;
    const text = await rig.open(tableOf(['<input>'], ['<input>']) + rows(group, 'a', 'b', 'c'));
    await rig.page.locator('input').first().fill('Ann');
    await rig.after(setText('p', 'Too short'));
    for (const ref of [refOf(text, 'button "Delete"'), refOf(text, 'textbox "a"')])
      expect((await rig.resolve(ref)).ref).toBe(ref);
  });
});

test('no ref is reused after a reload, and the error for an unknown ref says that it was never issued', async () => {
  const ref = refOf(await rig.open('<button>Go</button>'), 'button "Go"');
  const { locator } = await rig.resolve(ref);
  await rig.page.reload();
  expect(refOf(await rig.changes(), 'button "Go"')).not.toBe(ref);
  expect(await failure(ref)).toMatchObject({ code: 'stale_ref' });
  expect(await locator.count()).toBe(0);
  expect(await failure('e99999999')).toMatchObject({ code: 'not_found' });
});

describe("a target's fingerprint", () => {
  const clocks = '<p id=t>12:00:01</p><p id=clock>7</p>';
  const tick = `${setText('#t', '12:00:02')}; ${setText('#clock', '8')}`;
  const field = '<input id=amount value=5>';
  test.each([
    ['a field of its form', `<form>${field}${clocks}<button>Pay</button></form>`, 'amount.value = 500'],
    ['a hidden field', `<form><input type=hidden id=to value=a>${clocks}<button>Pay</button></form>`, `to.value = 'b'`],
    [
      'a field tied to the form from outside',
      `<input id=n form=f><form id=f>${clocks}<button>Pay</button></form>`,
      'n.value = 1',
    ],
    ['a total in its form', `<form><b>$5</b>${clocks}<button>Pay</button></form>`, setText('b', '$500')],
    ["its form's destination", `<form id=f>${clocks}<button>Pay</button></form>`, `f.action = '/other'`],
    [
      'a field near it, with no form',
      `<div><div>${field}</div>${clocks}<div><button>Pay</button></div></div>`,
      'amount.value = 500',
    ],
    [
      'the question of its dialog',
      `<dialog open><b>Ann?</b>${clocks}<div><button>Pay</button></div></dialog>`,
      setText('b', 'Bob?'),
    ],
    [
      'a price in its row',
      `<table><tr><td>Tea<td><b>$5</b><td>${clocks}<td><button>Pay</button></table>`,
      setText('b', '$9'),
    ],
    ['its name', `${clocks}<button>Pay</button>`, setText('button', 'Pay twice')],
  ])('changes with %s, and not with a clock', async (_, html, change) => {
    await rig.open(html);
    const target = await rig.resolve('button');
    await rig.page.evaluate(tick);
    expect((await target.refresh()).fingerprint).toBe(target.fingerprint);
    await rig.page.evaluate(change);
    expect((await target.refresh()).fingerprint).not.toBe(target.fingerprint);
  });

  test('is stable beside a counter or a stream, but not beside a sum that changes', async () => {
    await rig.open('<p id=feed>Frame 1</p><b>$5</b><button>Pay</button><input>');
    const target = await rig.resolve('button');
    await rig.page.evaluate(`feed.append(' Frame 2')`);
    expect((await target.refresh()).fingerprint).toBe(target.fingerprint);
    await rig.page.evaluate(setText('b', '$500'));
    expect((await target.refresh()).fingerprint).not.toBe(target.fingerprint);
  });

  test('differs for the same button of another document', async () => {
    await rig.open('<button>Pay</button>');
    const { fingerprint } = await rig.resolve('button');
    await rig.page.reload();
    expect((await rig.resolve('button')).fingerprint).not.toBe(fingerprint);
  });
});

describe('selectors', () => {
  const html = `<form><label>Email <input id=mail name=user placeholder="you@x.test" class="wide big"></label>
    <button type=button data-testid=draft>Save draft</button><button aria-label="Save it"><span>Save</span></button></form>
    <a href=/ hidden>Help</a><a href=/>Help</a><ul><li>Tea <button>Add</button><li>Jam <button>Add</button></ul>
    <iframe srcdoc="<button id=inner>Framed</button>"></iframe>`;

  test('of every kind find their element', async () => {
    const text = await rig.open(html);
    const email = refOf(text, 'textbox "Email"');
    const cases = {
      'textbox "Email"': [
        '#mail',
        '//input',
        `[ref=${email}]`,
        `@${email}`,
        `textbox "Email" [ref=${email}]`,
        `getByLabel('Email')`,
        { ref: email, tag_name: 'input' },
        { id: 'mail' },
        { name: 'user' },
        { placeholder: 'YOU@' },
        { class_name: 'big wide' },
        { xpath: '//input' },
        { aria_label: 'email' },
        { text: 'Email' },
      ],
      'button "Save it"': [
        { text: 'Save' },
        { aria_role: 'button', aria_label: 'Save it' },
        'role=button[name="Save it"]',
      ],
      'button "Save draft"': [
        { data_testid: 'draft' },
        { text: 'draft', tag_name: 'BUTTON' },
        'button:has-text("draft")',
        `page.getByRole("button", { name: /DRAFT/i })`,
      ],
      'link "Help"': ['a', { text: 'Help' }],
      'button "Add"': [`getByRole('listitem').filter({ hasText: 'Jam' }).getByRole('button')`, 'li button >> nth=0'],
      'button "Framed"': ['#inner', { css_selector: '#inner' }],
    };
    for (const [label, queries] of Object.entries(cases)) {
      for (const query of queries) expect(await failure(query), JSON.stringify(query)).toEqual({ resolved: label });
    }
    expect((await rig.view.resolveAll({ tag_name: 'button' }, 2)).total).toBe(5);
    const submit = await (await rig.resolve('#mail')).pressedByEnter();
    expect(submit.label).toBe('button "Save it"');
  });

  test('several matches are listed with their rows, and no match lists the nearest candidates', async () => {
    await rig.open(html);
    const several = await failure({ text: 'Add' });
    expect(several).toMatchObject({ code: 'invalid_argument', message: '2 elements match {"text":"Add"}.' });
    expect(withoutNumbers(several.details.dom_snapshot)).toContain(
      '* Tea button "Add" [ref]\n* Jam button "Add" [ref]',
    );
    const none = await failure('text=Save darft');
    expect(none.code).toBe('not_found');
    expect(none.details.dom_snapshot.split('\n')[1]).toContain('button "Save draft"');
  });

  test.each([
    'a]',
    'nosuch=1',
    `getByRole('a').click()`,
    `getByText(process.exit())`,
    {},
    { css_selector: '>>' },
    { xpath: '//[' },
  ])('%j is refused as bad input', async (query) =>
    expect(await failure(query)).toMatchObject({ code: 'invalid_argument' }),
  );

  test('an element that comes later is waited for', async () => {
    await rig.open('<script>setTimeout(() => document.body.innerHTML = "<button>Late</button>", 150)</script><p>Soon');
    expect((await rig.view.resolve('button', { ...rig.viewer(), waitMs: 30_000 })).name).toBe('Late');
  });
});

describe('passwords and one-time codes', () => {
  const everything = async () =>
    [await rig.changes(), await rig.snapshot(), JSON.stringify((await rig.resolve('button')).name)].join();

  test.each([
    ['a password', '<input id=f type=password>', ''],
    ['a revealed password', '<input id=f type=password>', `f.type = 'text'`],
    [
      'a password swapped for a plain field',
      '<input id=f type=password>',
      `f.replaceWith(Object.assign(document.createElement('input'), { id: 'f', value: f.value }))`,
    ],
    ['a one-time code', '<input id=f autocomplete=one-time-code>', ''],
    ['a field that only its name marks', '<input id=f name=user_otp>', ''],
    ['a field that a style hides', '<input id=f style="-webkit-text-security:disc">', ''],
  ])('%s is in no snapshot, diff or name, and reaches the masker whole', async (_, field, then) => {
    await rig.open(`${field}<button aria-labelledby=f>Go</button>`);
    await rig.page.locator('#f').pressSequentially('hunter22');
    await rig.page.evaluate(then);
    const text = await everything();
    expect(text).toContain('•••');
    expect(text).not.toContain('hunter');
    expect([...new Set(rig.remembered)]).toEqual(['hunter22']);
  });

  test('a field that is revealed before anyone looks or types stays secret', async () => {
    await rig.open(
      '<input id=f type=password><button>Go</button><script>f.type = "text"; f.value = "prefilled"</script>',
    );
    expect(await everything()).not.toContain('prefilled');
  });

  test('what is typed is remembered although the page navigates at the last key, also in another process', async () => {
    const form = `<input type=password oninput="if (this.value.length === 6) location = '${rig.serve('Done', 'three.test')}'">`;
    await rig.open(`<iframe src="${rig.serve(form, 'two.test')}"></iframe>`);
    await rig.page.frameLocator('iframe').locator('input').pressSequentially('481516');
    await expect.poll(() => rig.remembered).toEqual(['481516']);
  });

  test('a code typed one character to a box is hidden in each and remembered as one', async () => {
    await rig.open(`<div oninput="event.target.nextElementSibling?.focus()">
      <input maxlength=1 autocomplete=one-time-code>${'<input maxlength=1>'.repeat(5)}</div><button>Go</button>`);
    await rig.page.locator('input').first().focus();
    await rig.page.keyboard.type('907354');
    expect(withoutNumbers(await everything()).replace(/hint=#\d/g, '')).not.toMatch(/\d/);
    expect(rig.remembered).toEqual(['907354']);
  });
});

test('a dialog that comes back for another record has new refs, but not while it stays open', async () => {
  const yes = refOf(
    await rig.open('<dialog id=d open><p id=q>Delete Ann?</p><button>Yes</button></dialog>'),
    'button "Yes"',
  );
  await rig.after('q.append(" It failed.")');
  await rig.after('d.close()');
  await rig.after('d.show()');
  expect((await rig.resolve(yes)).ref).toBe(yes);
  await rig.after('d.close()');
  await rig.page.evaluate('q.textContent = "Delete Bob?"; d.show()');
  await expect(rig.resolve(yes)).rejects.toMatchObject({ code: 'stale_ref' });
});

test('the days of a calendar and what has a grab cursor get refs, and a row of figures does not', async () => {
  const row = (cells) => `<table><tr><td>${cells.join('<td>')}</table>`;
  const text = await rig.open(
    `${row([29, 30, 1, 2, 3, 4, 5])}${row([7, 9, 12, 8, 8, 10, 11])}<p style="cursor:grab">Card`,
  );
  expect(text.match(/cell[^|]*\[ref=/g)).toHaveLength(7);
  expect(text).toMatch(/"Card" \[ref=/);
});
