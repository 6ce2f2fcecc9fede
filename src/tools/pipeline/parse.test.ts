import { expect, test } from 'vitest';
import { TOOLS } from '../../../test/harness/tools.ts';
import { parseArguments } from './parse.ts';

const parse = (name, args) =>
  parseArguments(
    TOOLS.find((tool) => tool.name === name),
    args,
  );

test.each([
  ['browser_navigate', { url: 'a.test', wait_for_previous: true }, { url: 'a.test' }],
  [
    'browser_click',
    { target: 'e1', button: null, doubleClick: 'true', modifiers: '["Shift"]' },
    { target: 'e1', doubleClick: true, modifiers: ['Shift'] },
  ],
  ['browser_resize', { width: '800', height: 600 }, { width: 800, height: 600 }],
  [
    'browser_fill_form',
    { fields: '[{"target":"e1","value":"7","type":null}]' },
    { fields: [{ target: 'e1', value: '7' }] },
  ],
  ['browser_type', { target: 'e1', text: 'null', submit: 'false' }, { target: 'e1', text: 'null', submit: false }],
  ['browser_select_option', { target: '1', values: ['[1]'] }, { target: '1', values: ['[1]'] }],
  ['browser_emulate_media', { colorScheme: null }, { colorScheme: null }],
])('%s accepts %j', (name, given, meant) => {
  expect(parse(name, given)).toEqual(meant);
});

test.each([
  ['browser_navigate', { url: 'a.test', tabid: 't1' }, 'Unknown argument "tabid"'],
  ['browser_navigate', { url: null }, 'url: is required'],
  ['browser_click', { target: 'e1', doubleClick: 'yes' }, 'doubleClick'],
  ['browser_resize', { width: '8', height: 600 }, 'width'],
  ['browser_find', { text: 'a', maxResults: 0 }, 'maxResults'],
  ['browser_tabs', { action: 'select', index: 0.5 }, 'index'],
])('%s refuses %j', (name, given, message) => {
  expect(() => parse(name, given)).toThrow(message);
});
