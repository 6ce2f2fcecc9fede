import { expect, test } from 'vitest';
import { toTableFile } from './table-file.ts';

const table = { header: ['Id', 'Name'], rows: [['2', 'Zoë; Bo']] };
const appended = (earlier, format = 'csv') => toTableFile(format, table, Buffer.from(earlier)).text;

test.each([
  ['no line end', 'Id,Name\n1,Al', 'Id,Name\r\n1,Al\r\n2,Zoë; Bo\r\n'],
  ['blank lines at its end', 'Id,Name\r\n1,Al\r\n\r\n', 'Id,Name\r\n1,Al\r\n2,Zoë; Bo\r\n'],
  ['semicolons and a byte-order mark', '\ufeffId;Name\r\n1,5;Al\r\n', '\ufeffId;Name\r\n1,5;Al\r\n2;"Zoë; Bo"\r\n'],
  ['UTF-16 and tabs', Buffer.from('\ufeffId\tName\r\n', 'utf16le'), '\ufeffId\tName\r\n2\tZoë; Bo\r\n'],
  ['nothing in it', '\n', 'Id,Name\r\n2,Zoë; Bo\r\n'],
])('rows are added to a CSV file with %s', (_, earlier, expected) => {
  expect(appended(earlier)).toBe(expected);
});

test.each([
  ['csv', Buffer.from('Id,Name\n1,Zoë', 'latin1'), 'not UTF-8'],
  ['csv', 'Id,Name\n1,"Al', 'row 2 of the file'],
  ['csv', 'Report\nId,Name', 'columns are not those'],
  ['json', '{"Id":1}', 'not a JSON array'],
])('a %s file that rows cannot be added to is refused', (format, earlier, cause) => {
  expect(() => appended(earlier, format)).toThrow(cause);
});

test('JSON keeps its earlier numbers, and has a key for each column', () => {
  expect(appended('[{"Name":"Al","Id":12345678901234567890}]', 'json')).toContain('12345678901234567890},\n{"Id":"2"');
  const { text } = toTableFile('json', { header: ['', 'A', 'A', '__proto__'], rows: [['1', '2', '=3', '4']] });
  expect(text).toBe('[\n{"Column 1":"1","A":"2","A 2":"=3","__proto__":"4"}\n]\n');
});

test('a blank cell in a table of one column is still a row', () => {
  expect(toTableFile('csv', { header: ['A'], rows: [[''], ['x']] }).text).toBe('A\r\n""\r\nx\r\n');
});
