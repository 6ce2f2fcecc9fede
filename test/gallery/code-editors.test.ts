import { describe, expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { setUpGallery } from './gallery.ts';

const { open, ok, fails, model } = setUpGallery();

const CODE = 'if (a) {\n  b("x", [1]);\n\n\tconst tag = `<p>`;\n}\nreturn msg;\n';
const LONG = Array.from({ length: 300 }, (_, index) =>
  index % 10 === 4 ? '' : index % 10 === 9 ? '}' : `${' '.repeat(2 * (index % 3))}setting${index + 1} = ${index};`,
).join('\n');

describe.each([
  ['CodeMirror 5', 'codemirror-5', {}],
  ['CodeMirror 6', 'codemirror-6', {}],
  ['Monaco with EditContext', 'monaco', { editContext: true }],
  ['Monaco with a textarea', 'monaco', { editContext: false }],
])('%s', (_title, page, options) => {
  async function openWith(text) {
    const snapshot = await open(page, { ...options, text });
    return { snapshot, target: refOf(snapshot, 'textbox "Code') };
  }

  test('shows its text with the indentation, and takes code verbatim in its place', async () => {
    const old = 'function f() {\n\n    return 1;\n}';
    const { snapshot, target } = await openWith(old);
    expect(snapshot).toContain(JSON.stringify(old));
    expect(snapshot).not.toContain('partial');
    for (const text of [CODE, '(', '', '42']) {
      expect(await ok('type', { target, text })).toMatch(/^Typed into textbox "Code[^"]*"\.$/m);
      expect((await model()).text).toBe(text);
    }
  });

  test('a long text is marked as partial, and is found, read, edited and replaced whole', async () => {
    const { snapshot, target } = await openWith(LONG);
    expect(snapshot).toContain('[partial');
    const found = await ok('find', { text: 'setting287 ' });
    expect(found).toContain('line 287: "  setting287 = 286;"');
    expect(found).not.toMatch(/only its rows|only in part/);
    expect(await ok('read', { target })).toContain(`: ${LONG}]`);

    expect(await fails('type', { target, replace: 'setting28', text: 'x' })).toContain('occurs 9 times');
    const reply = await ok('type', { target, replace: '287 = 286', text: '287 = {\n  on: true }' });
    expect(reply).toMatch(/^Replaced that text in line 287 of textbox "Code[^"]*"\.$/m);
    expect(await model()).toEqual({ text: LONG.replace('287 = 286', '287 = {\n  on: true }'), removed: '287 = 286' });

    const other = LONG.replaceAll('setting', 'option');
    expect(await ok('type', { target, text: other })).not.toContain('changed the text');
    expect((await model()).text).toBe(other);
  });
});

test('Monaco: a line that is wrapped is read as one, and edited', async () => {
  const text = Array.from({ length: 30 }, (_, index) => `  // ${index} ${'many words '.repeat(20)}end${index};`).join(
    '\n',
  );
  const target = refOf(await open('monaco', { text, wordWrap: 'on' }), 'textbox "Code');
  expect(await ok('read', { target })).toContain(`: ${text}]`);
  await ok('type', { target, replace: 'end21;', text: 'done' });
  expect((await model()).text).toBe(text.replace('end21;', 'done'));
});

test('xterm.js gets the keys of a command and nothing else, and its answer is shown', async () => {
  const target = refOf(await open('xterm'), 'textbox "Terminal');
  expect(await ok('type', { target, text: 'echo "Grüße" | wc', submit: true })).toContain('Finished echo');
  await ok('type', { target: '.xterm', text: 'cd /\nls\n' });
  await ok('press_key', { key: 'Control+C' });
  expect(await model()).toBe('echo "Grüße" | wc\rcd /\rls\r\u0003');
});
