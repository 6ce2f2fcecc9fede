import { expect, test } from 'vitest';
import { TOOLS } from '../../../test/harness/tools.ts';
import { inputSchemaOf, listedArguments } from '../../tools/listing.ts';
import { takeOwnFlags } from './own-flags.ts';
import { SHORT_FORMS } from './short-forms.ts';
import { flagOf, parseToolArguments } from './tool-arguments.ts';

const toolNamed = (wanted) => TOOLS.find(({ name }) => name === wanted);

function parse([command, ...words]) {
  const { tool, words: usage } = SHORT_FORMS[command];
  return { ...parseToolArguments(takeOwnFlags(words).rest, inputSchemaOf(toolNamed(tool)), usage) };
}

test.each([
  [['type', 'e3', '007', '--submit'], { target: 'e3', text: '007', submit: true }],
  [['type', '--submit', 'false', 'e3', 'true'], { target: 'e3', text: 'true', submit: false }],
  [['type', 'e3', '-5'], { target: 'e3', text: '-5' }],
  [['type', 'e3', ''], { target: 'e3', text: '' }],
  [['type', 'e3', '--', '--json'], { target: 'e3', text: '--json' }],
  [['type', '--text=--a=b', '--json', 'e3'], { target: 'e3', text: '--a=b' }],
  [['type', '--target', 'e3', 'hello'], { target: 'e3', text: 'hello' }],
  [['select', 'e5', '1', 'null'], { target: 'e5', values: ['1', 'null'] }],
  [['select', 'e5', '--values', '["a","b"]', '--values', 'c'], { target: 'e5', values: ['a', 'b', 'c'] }],
  [
    ['click', 'e1', '--hold', '50', '--position', '{"x":1,"y":2}'],
    { target: 'e1', hold: 50, position: { x: 1, y: 2 } },
  ],
  [['screenshot', '--fullPage', '--browser', '7', '--tab-id=t2'], { fullPage: true, browser_id: '7', tab_id: 't2' }],
  [['back', '--snapshot', 'false', '--not-known'], { snapshot: 'false', not_known: 'true' }],
])('the command line %j gives the arguments %j', (words, args) => {
  expect(parse(words)).toEqual(args);
});

test.each([
  [['type', 'e3', 'two', 'words'], /more words/],
  [['type', 'e3', '--text'], /--text needs a value/],
  [['click', '--target', 'e1', '--target', 'e2'], /given twice/],
  [['back', '--seat'], /--seat needs a value/],
])('the command line %j is refused', (words, message) => {
  expect(() => parse(words)).toThrow(message);
});

test('the flag that help shows for each argument of each tool reaches that argument', () => {
  for (const tool of TOOLS) {
    for (const name of listedArguments(tool)) {
      const { rest } = takeOwnFlags([`${flagOf(name)}=1`]);
      expect(Object.keys(parseToolArguments(rest, inputSchemaOf(tool))), tool.name).toEqual([name]);
    }
  }
});

test.each(['seat', 'config', 'json', 'help', 'tools', 'data_dir', 'Amount'])(
  "the flag for a plug-in's argument %s reaches it, and not the command",
  (name) => {
    const { options, rest } = takeOwnFlags([flagOf(name), '14C']);
    expect({ ...parseToolArguments(rest, { properties: { [name]: { type: 'string' } } }) }).toEqual({ [name]: '14C' });
    expect(options).toEqual({});
  },
);

test('each short command uses only arguments that its tool has', () => {
  for (const { tool, words } of Object.values(SHORT_FORMS)) {
    expect(listedArguments(toolNamed(tool))).toEqual(expect.arrayContaining(words.match(/\w+/g) ?? []));
  }
});
