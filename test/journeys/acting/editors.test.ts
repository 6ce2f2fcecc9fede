import { describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);
const fails = (name, args) => rig.agent.fails(`browser_${name}`, args);

describe('pages that listen for keys', () => {
  test.each([
    ['a hidden input', '<input id=f style="opacity:0;position:absolute">'],
    ['a visible input', '<input id=f>'],
    ['a hidden textarea', '<textarea id=f style="opacity:0;position:absolute"></textarea>'],
    ['a box that takes the focus', '<div id=f tabindex=0>Console</div>'],
  ])('a terminal with %s runs the command', async (_kind, field) => {
    await open(`${field}<pre id=log>Ready</pre><script>let typed = '';
      f.addEventListener('keydown', ({ key }) => {
        if (key === 'Enter') { log.append('\\nran ' + typed); typed = f.value = '' } else if (key.length === 1) typed += key;
      })</script>`);
    expect(await ok('type', { target: '#f', text: 'make größe', submit: true })).toContain('ran make größe');
  });

  test('a focusable box that does not listen for keys is sent none', async () => {
    await open('<div id=f tabindex=0>Card</div><script>let keys = 0; onkeydown = () => keys++</script>');
    expect(await fails('type', { target: '#f', text: 'gd' })).toContain('takes no text');
    expect(await value('keys')).toBe(0);
  });

  test.each(['f', 'document'])('suggestions appear when %s listens for the keyup of a letter', async (listener) => {
    await open(`<input id=f role=combobox aria-label=Town><div id=hits role=listbox></div><script>
      ${listener}.onkeyup = ({ key }) => { if (key.length === 1) hits.innerHTML = '<p role=option>' + f.value + 'eds' }</script>`);
    expect(await ok('type', { target: '#f', text: 'Le' })).toContain('option "Leeds"');
  });

  const ADVANCE = 'target.nextElementSibling?.focus()';
  test.each([
    ['moves on at each input', 'maxlength=1', `oninput = ({ target }) => ${ADVANCE}`],
    ['moves on a moment after each key', 'maxlength=1', `onkeyup = ({ target }) => setTimeout(() => ${ADVANCE})`],
    ['never moves on', 'maxlength=1', ''],
    ['cuts each value itself', '', `oninput = ({ target }) => { target.value = target.value.at(-1); ${ADVANCE} }`],
  ])('a row of boxes that %s gets one character in each box', async (_how, limit, script) => {
    await open(`<p id=row>${`<input ${limit} value=0 style="width:2em">`.repeat(6)}</p><script>${script}</script>`);
    const digits = () => value("[...row.children].map((box) => box.value).join('')");
    expect(await ok('type', { target: '#row :first-child', text: '481516' })).not.toMatch(/changed the text|hold/);
    expect(await digits()).toBe('481516');
    await ok('type', { target: '#row', text: '234-299' });
    expect(await digits()).toBe('234299');
  });
});

describe('editors', () => {
  const hiddenTextarea = (selectsAll) => `<ul><li><div id=editor style="position:relative">
    <div style="overflow:hidden;position:absolute;width:3px;height:0"><textarea id=keys></textarea></div><pre id=view>old text</pre>
    </div><button>Expand</button></li></ul><script>let all = false;
    keys.onkeydown = (event) => { if (event.ctrlKey) { all = ${selectsAll} && event.key === 'a'; event.preventDefault() } };
    keys.oninput = () => { view.textContent = (all ? '' : view.textContent) + keys.value; all = false; keys.value = '' }</script>`;

  test('an editor with a hidden textarea shows its text, which can be replaced whole or in part', async () => {
    const target = refOf(await open(hiddenTextarea(true)), /textbox.*: old text/);
    await ok('type', { target: '#view', text: 'new\n  text' });
    expect(await value('view.textContent')).toBe('new\n  text');
    await ok('type', { target, replace: 'text', text: 'words' });
    expect(await value('view.textContent')).toBe('new\n  words');
  });

  test('an editor that keeps its old text gives an error, and gets the new text only once', async () => {
    await open(hiddenTextarea(false));
    expect(await fails('type', { target: '#editor', text: 'more' })).toContain('kept the old');
    expect(await value('view.textContent')).toBe('old textmore');
  });

  test('an editor with an EditContext takes the text once, and shows it', async () => {
    await open(`<div id=e role=textbox aria-label=Code tabindex=0 style="height:20px"></div><canvas></canvas><script>
      const model = e.editContext = new EditContext({ text: 'old' });
      e.onkeydown = (event) => { if (event.ctrlKey && event.key === 'a') model.updateSelection(0, model.text.length) }</script>`);
    expect(await ok('type', { target: '#e', text: 'x = 1' })).toMatch(/textbox "Code".*: x = 1$/m);
    expect(await value('model.text')).toBe('x = 1');
  });

  test('a textarea that auto-indents and closes brackets ends with the text as given', async () => {
    await open(`<ul><li><textarea id=t>old</textarea><pre id=copy aria-hidden=true>old</pre><button>Expand</button></li></ul><script>
      t.onbeforeinput = (event) => {
        if (event.inputType !== 'insertText') return;
        event.preventDefault();
        copy.textContent = t.value = event.data.replaceAll('\\n', '\\n    ') + '}';
      }</script>`);
    const text = 'if (a) {\n  b();\n}';
    expect(await ok('type', { target: '#t', text })).not.toContain('changed the text');
    expect(await value('t.value')).toBe(text);
  });

  test('indentation and blank lines are read as they are', async () => {
    const lines = ['def f(n):', '    if n:', '<br>', '\treturn 2'];
    await open(
      `<div id=e contenteditable style="white-space:pre">${lines.map((line) => `<div>${line}</div>`).join('')}</div>`,
    );
    const text = lines.join('\n').replace('<br>', '');
    expect(await ok('snapshot', { target: '#e' })).toContain(JSON.stringify(text));
    expect(await ok('read', { target: '#e' })).toContain(text);
  });

  test('an editor that draws only the lines in view is marked partial, and is read and searched whole', async () => {
    await open(`<div id=s style="height:300px;overflow:auto">
      <div id=e contenteditable style="height:4000px;box-sizing:border-box;line-height:20px"></div></div><script>
      const lines = Array.from({ length: 200 }, (_, index) => (index % 4 < 2 ? 'the same' : 'entry ' + (index + 1) + '.'));
      (s.onscroll = () => {
        const first = Math.floor(s.scrollTop / 20);
        e.style.paddingTop = first * 20 + 'px';
        e.innerHTML = lines.slice(first, first + 25).map((line) => '<div>' + line + '</div>').join('');
      })();
      s.scrollTop = 1000</script>`);
    expect(await ok('snapshot', { target: '#e' })).toContain('[partial');
    expect(await ok('find', { text: 'entry 200.' })).toContain('line 200: "entry 200."');
    const whole = `[textbox: ${await value("lines.join('\\n')")}]`;
    for (const args of [{ target: '#s', scroll: true }, { target: '#e' }, {}])
      expect(await ok('read', args)).toContain(whole);
    expect(await value('[s.scrollTop, document.activeElement.localName]')).toEqual([1000, 'body']);
  });

  test('a tall editor with little text is not marked partial', async () => {
    expect(await open('<div contenteditable style="min-height:2000px;padding:120px"><p>Short</p></div>')).not.toContain(
      'partial',
    );
  });

  test('find shows the words around each match in a long field', async () => {
    const steps = Array.from({ length: 60 }, (_, index) => `Restart worker ${index + 1} and wait.`);
    await open(
      `<textarea aria-label=Steps>${steps.join('\n')}</textarea><input aria-label=Log value="${steps.join(' ')}">`,
    );
    const reply = await ok('find', { text: 'WORKER 42' });
    expect(reply).toContain('line 42: "Restart worker 42 and wait."');
    expect(reply).toMatch(/line 1: "….*worker 41 and wait. Restart worker 42 and wait.*…"/);
    expect(await ok('find', { regex: '^Restart worker 5[89]' })).toMatch(/line 58: .*\n.*line 59: /);
  });
});

describe('typing with replace', () => {
  test('edits a part of a field, and of formatted text', async () => {
    await open(`<input id=a value="one two"><input id=m type=email value="ada@old.example"><textarea id=t>a: 1\n\tb: 2\nc: 3</textarea>
      <div id=e contenteditable><p>Dear <b>Ada</b>,   see <a href="/x">the   plan</a>.</p><p>Bye</p></div>`);
    await ok('type', { target: '#a', replace: 'one ', text: '' });
    await ok('type', { target: '#m', replace: 'old', text: 'new' });
    await ok('type', { target: '#t', replace: '    b: 2', text: '\tb: $&\n\td: 4' });
    await ok('type', { target: '#e', replace: ', see', text: ': read' });
    expect(await value('[a.value, m.value, t.value]')).toEqual([
      'two',
      'ada@new.example',
      'a: 1\n\tb: $&\n\td: 4\nc: 3',
    ]);
    expect(await value("e.innerHTML.replaceAll('&nbsp;', ' ')")).toBe(
      '<p>Dear <b>Ada</b>: read <a href="/x">the   plan</a>.</p><p>Bye</p>',
    );
  });

  test('changes nothing unless the part occurs once, and not in a password', async () => {
    await open('<textarea id=t>port: 1\nhost: a\nport: 2</textarea><input id=p type=password value=hunter22>');
    expect(await fails('type', { target: '#t', replace: 'port', text: 'x' })).toMatch(
      /occurs 2 times .*\(lines 1, 3\)/,
    );
    expect(await fails('type', { target: '#t', replace: 'Host', text: 'x' })).toContain('is not in');
    expect(await fails('type', { target: '#p', replace: 'hunter', text: 'x' })).toContain('cannot be replaced');
    expect(await value('[t.value === t.defaultValue, p.value === p.defaultValue]')).toEqual([true, true]);
  });
});

test('an editor that asks for the real clipboard during a paste still gets the text verbatim', async () => {
  await open(`<textarea id=f aria-label=Code spellcheck=false rows=6 style="font-family:monospace">old</textarea><script>
    f.addEventListener('beforeinput', (event) => {
      if (event.inputType !== 'insertText' || !event.data?.includes('{')) return;
      event.preventDefault();
      f.setRangeText(event.data + '}', f.selectionStart, f.selectionEnd, 'end');
    });
    f.addEventListener('paste', async (event) => {
      event.preventDefault();
      const text = event.clipboardData.getData('text/plain');
      await navigator.clipboard.read().catch(() => {});
      f.setRangeText(text, f.selectionStart, f.selectionEnd, 'end');
    })</script>`);
  const text = 'if (a) {\n  b();\n}';
  expect(await ok('type', { target: '#f', text })).not.toMatch(/changed the text|prompt/);
  expect(await value('f.value')).toBe(text);
});
