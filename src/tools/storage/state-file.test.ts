import { expect, test } from 'vitest';
import { parseStorageState } from './state-file.ts';

const cookie = {
  name: 'sid',
  value: 'é',
  domain: '.site.example',
  path: '/',
  expires: 1_900_000_000,
  httpOnly: false,
  secure: true,
  sameSite: 'None',
};
const state = {
  cookies: [cookie],
  origins: [{ origin: 'https://site.example', localStorage: [{ name: 'a', value: 'b' }] }],
};
const written = JSON.stringify(state, null, 2);
const parse = (text) => parseStorageState('state.json', Buffer.from(text));

test.each([
  ['a BOM and CRLF', Buffer.from(`\ufeff${written.replaceAll('\n', '\r\n')}`)],
  ['UTF-16, as PowerShell redirects it', Buffer.from(`\ufeff${written}`, 'utf16le')],
  ['Windows-1252', Buffer.from(written, 'latin1')],
  ['a slash after the origin', written.replace('https://site.example', 'https://Site.example/')],
  ['an expiry in quotes', written.replace('1900000000', '"1900000000"')],
  ['an expiry in milliseconds', written.replace('1900000000', '1900000000000')],
])('a file with %s reads the same', (_, bytes) => {
  expect(parse(bytes)).toEqual(state);
});

test("a cookie extension's list is read too", () => {
  const listed = { name: 'sid', value: 'é', domain: '.site.example', secure: true, storeId: null };
  const exported = [{ ...listed, sameSite: 'no_restriction', expirationDate: 1_900_000_000 }];
  expect(parse(JSON.stringify(exported))).toEqual({ cookies: [cookie], origins: [] });
});

test.each([
  ['', 'not valid JSON'],
  ['{"cookies": [\n{"value": "s3cret" "name"', 'see line 2'],
  ['{}', 'neither `cookies` nor `origins`'],
  ['[]', 'expected object'],
  ['{"cookies": [{"name": "a", "value": "s3cret"}]}', 'cookies[0].domain'],
  ['{"origins": [{"origin": "file:///profile"}]}', 'origins[0].origin'],
])('%j is refused with %j, and no value is quoted', (text, why) => {
  expect(() => parse(text)).toThrow(why);
  expect(() => parse(text)).not.toThrow('s3cret');
});
