import { describe, expect, test } from 'vitest';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);

const OUT = '<p id=out></p><script>const say = (text) => { out.textContent += text }</script>';

describe('typing', () => {
  test.each(['readonly', 'disabled'])('into a %s field is an error, and its value stays', async (attribute) => {
    await open(`<input id=f aria-label=Code value=kept ${attribute}>`);
    expect(await fails('type', { target: '#f', text: 'new' })).toMatch(/textbox "Code" is (read-only|disabled)/);
    expect(await value('f.value')).toBe('kept');
  });

  test.each(["o'brien.j.r+x@mail.example.com", 'Grüße 你好 مرحبا Привет 👩‍👩‍👧 🇩🇪', '  two  spaces ', ''])(
    'puts in exactly %j',
    async (text) => {
      await open('<input id=f value=old><input id=g>');
      expect(await ok('type', { target: '#f', text })).not.toContain('changed the text');
      await ok('type', { target: '#g', text, slowly: true });
      expect(await value('[f.value, g.value]')).toEqual([text, text]);
    },
  );

  test.each(['Two words', 'Two\nlines.', 'x', 'Ends in a flag 🇩🇪', 'long '.repeat(60)])(
    'a textarea that follows its keys hears of all of %j',
    async (text) => {
      await open(`<textarea id=f onkeydown="say('down ')" onkeyup="out.title = value">old</textarea>${OUT}`);
      await ok('type', { target: '#f', text });
      expect(await value('[f.value, out.title]')).toEqual([text, text]);
      expect(await value('out.textContent')).toBe(text.endsWith('🇩🇪') ? '' : 'down ');
    },
  );

  test("a textarea's last key is not sent to a button that has taken the focus", async () => {
    await open(`<form oninput="b.focus()"><textarea id=f onkeyup="0"></textarea></form>
      <button id=b onclick="say('pressed')">Pay</button>${OUT}`);
    expect(await fails('type', { target: '#f', text: 'Hello ' })).toMatch(/got 5 of 6 characters.*button "Pay"/);
    expect(await value('out.textContent')).toBe('');
  });

  test('a document that is written anew still has its keys and clicks confirmed', async () => {
    await open('<p>First');
    await value(
      `(document.open(), document.write('<input id=f><button onclick="f.value += 1">Add</button>'), document.close(), 0)`,
    );
    await ok('type', { target: '#f', text: 'ab', slowly: true });
    await ok('click', { target: 'button' });
    expect(await value('f.value')).toBe('ab1');
  });

  test('shows what a field holds when the page cuts or reformats the text', async () => {
    await open(
      `<input id=cut aria-label=Zip maxlength=5><input id=up aria-label=Code oninput="value = value.toUpperCase()">`,
    );
    expect(await ok('type', { target: '#cut', text: '1234567' })).toContain('textbox "Zip" holds "12345"');
    expect(await ok('type', { target: '#up', text: 'abc' })).toContain('textbox "Code" holds "ABC"');
  });

  test('is an error when the field takes nothing', async () => {
    await open(
      '<input id=n type=number><input id=d oninput="value = parseInt(value) || String()"><input id=f value=kept oninput="value = defaultValue"><button>Go</button>',
    );
    expect(await fails('type', { target: '#n', text: 'abc' })).toContain('did not take the text');
    expect(await fails('type', { target: '#f', text: 'abc' })).toContain('still holds "kept"');
    expect(await fails('type', { target: '#d', text: 'abc' })).toContain('still holds ""');
    expect(await fails('type', { target: 'button', text: 'abc' })).toContain('takes no text');
  });

  test('a field that turns text into chips gets it once', async () => {
    await open(`<input oninput="if (value.endsWith(',')) { say('[' + value + ']'); value = '' }">${OUT}`);
    await ok('type', { target: 'input', text: 'red,' });
    expect(await value('out.textContent')).toBe('[red,]');
  });

  test('goes to the right frame of another site, and back to the page', async () => {
    await open(`<input id=top1><iframe src="${rig.elsewhere('<input id=inner>')}"></iframe>`);
    const fields = [
      { target: '#top1', value: 'a' },
      { ref: '#inner', element: 'Inner', value: 'b' },
      { target: '#top1', value: 'c' },
    ];
    await ok('fill_form', { fields });
    expect([await value('top1.value'), await value('inner.value', { target: '#inner' })]).toEqual(['c', 'b']);
  });

  const editor = (listeners) => `<div id=e contenteditable role=textbox aria-label=Body>old</div><script>
    let model = 'old', all = false;
    const render = () => { if (e.textContent !== model) { e.textContent = model; getSelection().collapse(e, e.childNodes.length) } };
    const put = (text) => { model = (all ? '' : model) + text; all = false; setTimeout(render) };
    document.onselectionchange = () => { all = !getSelection().isCollapsed };
    new MutationObserver(render).observe(e, { childList: true, characterData: true, subtree: true });
    ${listeners}</script>`;

  test.each([
    ['beforeinput', 'e.onbeforeinput = (event) => { event.preventDefault(); put(event.data) }'],
    [
      'keydown alone',
      'e.onkeydown = (event) => { if (event.key.length === 1) { event.preventDefault(); put(event.key) } }',
    ],
  ])('reaches, once, the model of an editor that listens to %s and undoes DOM writes', async (_events, listeners) => {
    await open(editor(listeners));
    expect(await ok('type', { target: '#e', text: 'Dear Ada, hello.' })).not.toContain('changed the text');
    expect(await value('model')).toBe('Dear Ada, hello.');
  });

  test('keeps the lines of a text area and of an editor', async () => {
    await open('<textarea id=t></textarea><div id=e contenteditable><p>old</p></div>');
    await ok('type', { target: '#t', text: 'one\r\ntwo\tthree', slowly: true });
    expect(await ok('type', { target: '#e', text: 'one\ntwo' })).not.toContain('changed the text');
    expect(await value('[t.value, e.innerText.split(/\\n+/)]')).toEqual(['one\ntwo\tthree', ['one', 'two']]);
  });

  test('triggers a filter that listens for keyup, and a debounced search each time', async () => {
    await open(`<input id=k onkeyup="say('filter ' + value)">${OUT}
      <input id=d oninput="clearTimeout(window.t); t = setTimeout(() => fetch('/slow?ms=20&say=found+' + value).then((r) => r.text()).then(say), 100)">`);
    expect(await ok('type', { target: '#k', text: 'ab' })).toContain('filter ab');
    for (const text of ['p', 'q', 'r', 's'])
      expect(await ok('type', { target: '#d', text })).toContain(`found ${text}`);
  });

  test('submits only when asked, or for a final line break', async () => {
    const form = '<form action=/echo><input name=q aria-label=Search></form>';
    await open(form);
    expect(await ok('type', { target: 'input', text: 'a\nb' })).not.toContain('Got');
    expect(await ok('type', { target: 'input', text: 'c', submit: true })).toContain('Got q=c');
    await open(form);
    expect(await ok('type', { target: 'input', text: 'd\n' })).toContain('Got q=d');
  });

  test('a password appears in no reply', async () => {
    await open('<form action=/echo><input type=password name=p aria-label=Password maxlength=12></form>');
    const reply = await ok('type', { target: 'input', text: 'correct-horse-battery', submit: true });
    expect(reply).toContain('holds 12 characters');
    expect(reply).not.toContain('correct-hors');
  });

  test('keys can be given by any common name, and an unknown name presses nothing', async () => {
    await open(`<input id=f value=abc autofocus onkeydown="say(event.key + ' ')">${OUT}`);
    expect(await fails('press_key', { key: 'Shift+Entr' })).toContain('Did you mean Enter?');
    for (const key of ['ctrl+A', 'x', '+', 'é', 'esc']) await ok('press_key', { key });
    expect(await value('[f.value, out.textContent]')).toEqual(['x+é', 'Control a x + é Escape ']);
  });

  test('a key that the page never gets is an error', async () => {
    await open('<input id=f aria-label=Name autofocus>');
    const ignoreInput = (ignore) =>
      rig.agent.ok('execute_cdp_command', { method: 'Input.setIgnoreInputEvents', params: { ignore } });
    await ignoreInput(true);
    try {
      expect(await fails('press_key', { key: 'Enter' })).toContain('failed_precondition');
      expect(await fails('type', { target: '#f', text: 'Ada', submit: true })).toContain('failed_precondition');
    } finally {
      await ignoreInput(false);
    }
  });
});

describe('choosing an option', () => {
  const SELECT =
    '<select id=s aria-label=Size onchange="say(value)"><option value=s>Small<option value=l>Large<option disabled>Huge</select>';

  test('works in a native select, by label or value', async () => {
    await open(`${SELECT}<select id=m multiple><option>A<option>B<option>C</select>${OUT}`);
    expect(await ok('select_option', { target: '#s', values: ['large'] })).toContain(
      'Chose "Large" in combobox "Size".',
    );
    await ok('select_option', { target: '#s', values: ['s'] });
    await ok('select_option', { target: '#m', values: ['C', 'A'] });
    expect(await value('[out.textContent, [...m.selectedOptions].map((o) => o.label)]')).toEqual(['ls', ['A', 'C']]);
  });

  test('a wrong choice lists the options and changes nothing', async () => {
    await open(SELECT + OUT);
    expect(await fails('select_option', { target: '#s', values: ['Medium'] })).toContain(
      'Choose from: "Small", "Large".',
    );
    expect(await fails('select_option', { target: '#s', values: ['Huge'] })).toContain('is disabled');
    expect(await fails('select_option', { target: '#s', values: ['Small', 'Large'] })).toContain('exactly one');
    expect(await value('s.value + out.textContent')).toBe('s');
  });

  test('works in a list of divs that opens at the end of the body, beside another with the same option', async () => {
    await open(`<div role=listbox><div role=option onclick="say('wrong')">Pear</div></div>
      <div id=c role=combobox aria-label=Fruit tabindex=0 onclick="setTimeout(() => { list.hidden = false }, 50)">None</div>${OUT}
      <div id=list role=listbox hidden onclick="c.textContent = event.target.textContent; hidden = true" style="height:40px;overflow:auto">
      ${['Apple', 'Fig', 'Lime', 'Plum', 'Pear'].map((fruit) => `<div role=option>${fruit}</div>`).join('')}</div>`);
    expect(await ok('select_option', { target: '#c', values: ['Pear'] })).toContain('Chose "Pear"');
    expect(await value('c.textContent + out.textContent')).toBe('Pear');
  });

  test('a text input with the combobox role is typed into, or chosen from', async () => {
    await open(`<input id=c role=combobox aria-label=City aria-controls=hits
      oninput="fetch('/slow?ms=30').then(() => { hits.innerHTML = ['Berlin', 'Bern'].filter((n) => n.startsWith(value)).map((n) => '<li role=option>' + n).join('') })">
      <ul id=hits role=listbox onclick="c.value = event.target.textContent + ' (chosen)'; innerHTML = ''"></ul>`);
    await ok('select_option', { target: '#c', values: ['Bern'] });
    expect(await value('c.value')).toBe('Bern (chosen)');
    expect(await ok('type', { target: '#c', text: 'Ber' })).toContain('option "Berlin"');
  });
});

describe('fill_form', () => {
  const field = (target, type, text) => ({ target, name: target, type, value: text });

  test('fills every kind of field, also one that an earlier field brings up', async () => {
    await open(`<form id=f><input name=n><input name=c type=checkbox onchange="f.insertAdjacentHTML('beforeend', '<input name=late>')">
      <input name=kept type=checkbox checked><input name=r type=radio value=a checked><input name=r type=radio value=b>
      <select name=s><option>One<option>Two</select><input name=v type=range><input name=d type=date></form>
      <div id=own role=slider tabindex=0 aria-valuenow=2 onkeydown="ariaValueNow = +ariaValueNow + (event.key === 'ArrowRight' ? 1 : -1)">Level</div>`);
    const fields = [
      field('[name=n]', 'textbox', 'Ada'),
      field('[name=c]', 'checkbox', 'true'),
      field('[name=kept]', 'checkbox', true),
      field('[value=b]', 'radio', 'true'),
      field('[name=s]', 'combobox', 'Two'),
      field('[name=v]', 'slider', '70'),
      field('[name=d]', 'textbox', '2031-02-03'),
      field('[name=late]', 'textbox', 'later'),
      field('#own', 'slider', '5'),
    ];
    const reply = await ok('fill_form', { fields });
    expect(reply).toMatch(/^Filled 9 fields\.\n[\s\S]*\+ .*later/);
    expect(reply).not.toContain('Ada');
    expect(await value('String(new URLSearchParams(new FormData(f))) + " " + own.ariaValueNow')).toBe(
      'n=Ada&c=on&kept=on&r=b&s=Two&v=70&d=2031-02-03&late=later 5',
    );
  });

  test('says which field failed, and validates what it can before filling any', async () => {
    await open('<input id=a><input id=d type=date value=2030-01-01><input id=c type=checkbox onclick="return false">');
    expect(
      await fails('fill_form', { fields: [field('#a', 'textbox', 'x'), field('#c', 'checkbox', 'yes')] }),
    ).toContain('"true" or "false"');
    expect(await value('a.value')).toBe('');
    const error = await fails('fill_form', { fields: [field('#a', 'textbox', 'x'), field('#d', 'textbox', '3 May')] });
    expect(error).toMatch(/Field 2: [\s\S]*like 2030-12-31/);
    expect(await value('[a.value, d.value]')).toEqual(['x', '2030-01-01']);
    expect(await fails('fill_form', { fields: [field('#c', 'checkbox', 'true')] })).toContain('is unchecked');
  });
});
