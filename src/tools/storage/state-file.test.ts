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
  ['a slash after the origin', written.replace('https://site.example', 'https://Site.example/')],
  ['an expiry in quotes', written.replace('1900000000', '"1900000000"')],
  ['an expiry in milliseconds', written.replace('1900000000', '1900000000000')],
  ['keys in lower case', written.replace(/"\w+":/g, (key) => key.toLowerCase())],
  ['keys in upper case', written.replace(/"\w+":/g, (key) => key.toUpperCase())],
  ['flags in quotes', written.replace('true', '"True"').replace('false', '"false"')],
  ['a space after a word', written.replace('"None"', '"none "')],
])('a file with %s reads the same', (_, bytes) => {
  expect(parse(bytes)).toEqual(state);
});

test("a cookie extension's list is read too", () => {
  const listed = { name: 'sid', value: 'é', domain: '.site.example', secure: true, storeId: null };
  const exported = [{ ...listed, sameSite: 'no_restriction', expirationDate: 1_900_000_000 }];
  expect(parse(JSON.stringify(exported))).toEqual({ cookies: [cookie], origins: [] });
});

test('a file in another encoding is read only when that is named', () => {
  const bytes = Buffer.from(written, 'latin1');
  expect(() => parse(bytes)).toThrow('not valid UTF-8');
  expect(parseStorageState('state.json', bytes, 'windows-1252')).toEqual(state);
});

test.each([
  ["Firefox's null partition", { partitionKey: null, firstPartyDomain: '' }, {}],
  ["Firefox's empty partition", { partitionKey: { topLevelSite: '' } }, {}],
  [
    "Chrome's partition",
    { partitionKey: { topLevelSite: 'https://top.example', hasCrossSiteAncestor: false } },
    { partitionKey: 'https://top.example', _crHasCrossSiteAncestor: false },
  ],
  ['None without Secure', { secure: false }, { secure: false, sameSite: 'Lax' }],
  ['subdomains without a dot', { domain: 'site.example', hostOnly: false }, {}],
  ['a null hostOnly', { hostOnly: null }, {}],
  ['an expiry in the year 9999', { expires: 253_402_300_799 }, { expires: 253_402_300_799 }],
])('an export with %s is read', (_, exported, expected) => {
  expect(parse(JSON.stringify([{ ...cookie, ...exported }])).cookies).toEqual([{ ...cookie, ...expected }]);
});

test('a cookies.txt is read as curl, wget and yt-dlp write it', () => {
  const lines = [
    '# Netscape HTTP Cookie File',
    '',
    '#HttpOnly_site.example\tFALSE\t/\tTRUE\t0\tcurl\ta b=c',
    '.site.example:8080\tTRUE\t/shop\tFALSE\t1900000000\twget\t',
    'site.example\tTRUE\t/\tFALSE\t13544473600000000\ttrimmed',
  ];
  expect(parse(lines.join('\r\n')).cookies).toMatchObject([
    { name: 'curl', value: 'a b=c', domain: 'site.example', httpOnly: true, secure: true, expires: -1 },
    { name: 'wget', value: '', domain: '.site.example', path: '/shop', httpOnly: false, expires: 1_900_000_000 },
    { name: 'trimmed', value: '', domain: '.site.example', expires: 1_900_000_000 },
  ]);
});

test.each([
  ['# Cookies\nsite.example FALSE / FALSE 0 a s3cret', 'tabs between them: see line 2'],
  ['site.example\tFALSE\t/\tFALSE\tsoon\ta\ts3cret', 'or -1: see line 1'],
  ['# Netscape HTTP Cookie File\n', 'only comments'],
  ['', 'It is empty'],
  [written.replace('1900000000', 'NaN'), 'not valid JSON: see line 8'],
  [written.replace('"path"', '// s3cret\n"path"'), 'not valid JSON: see line 7'],
  [`\`\`\`json\n${written}\n\`\`\``, 'not valid JSON: see line 1'],
  [written.replace('1900000000', '"s3cret"'), 'or -1: see line 8'],
  ['[\n{"name": "a", "value": "s3cret", "domain": "b"},\n{"name": "a", "value": "s3cret"}]', 'see line 3'],
  ['['.repeat(20_000), 'not valid JSON'],
  ['{"cookies": [\n{"value": "s3cret" "name"', 'see line 2'],
  ['{}', 'neither `cookies` nor `origins`'],
  ['[]', 'expected object'],
  ['{"cookies": [{"name": "a", "value": "s3cret"}]}', 'cookies[0].domain'],
  ['{"origins": [{"origin": "file:///profile"}]}', 'origins[0].origin'],
])('a wrong file is refused with its line, and no value is quoted (%#)', (text, why) => {
  expect(() => parse(text)).toThrow(why);
  expect(() => parse(text)).not.toThrow('s3cret');
});
