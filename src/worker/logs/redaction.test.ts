import { expect, test } from 'vitest';
import { redactBody, redactHeader, redactUrl } from './redaction.ts';

const FORM = 'application/x-www-form-urlencoded';

test.each([
  [FORM, 'user=ada&user%5Bpassword%5D=a+b&j_pwd=c&otp=123456', 'user=ada&user%5Bpassword%5D=•••&j_pwd=•••&otp=•••'],
  [FORM, 'passenger=ada&spinner=1&page_token=2&password=', 'passenger=ada&spinner=1&page_token=2&password='],
  [
    'text/plain',
    '{"a":{"newPassword": "x\\"y","pin":1234},"b":"c"}',
    '{"a":{"newPassword": "•••","pin":"•••"},"b":"c"}',
  ],
  ['application/json', '[{"access_token":"t","nextPageToken":"n"}]', '[{"access_token":"•••","nextPageToken":"n"}]'],
  ['multipart/form-data', 'form-data; name="Passwort"\r\n\r\nx y\r\n--', 'form-data; name="Passwort"\r\n\r\n•••\r\n--'],
  ['text/xml', '<w:Password Type="t">x</w:Password><a>b</a>', '<w:Password Type="t">•••</w:Password><a>b</a>'],
])('in %s, %j becomes %j', (type, body, expected) => {
  expect(redactBody(body, type)).toBe(expected);
});

test('reports the secrets that it found, decoded, so that they can be masked elsewhere too', () => {
  const found = [];
  redactBody('password=a%26b+c', FORM, (secret) => found.push(secret));
  redactBody('{"secret":"d\\"e"}', '', (secret) => found.push(secret));
  expect(found).toEqual(['a&b c', 'd"e']);
});

test('an address loses its password and its secret parameters', () => {
  expect(redactUrl('https://ada:pw@site.example/a?q=1&api_key=k#id_token=t')).toBe(
    'https://ada:•••@site.example/a?q=1&api_key=•••#id_token=•••',
  );
});

test.each([
  ['Authorization', 'Basic YWRhOnB3', 'Basic •••'],
  ['authorization', 'bare-token', '•••'],
  ['Cookie', 'a=1; b=x=y', 'a=•••; b=•••'],
  ['Set-Cookie', 'a=1; Path=/\nb=2', 'a=•••; Path=/\nb=•••'],
  ['X-Api-Key', 'k', '•••'],
  ['Referer', 'https://site.example/?password=x', 'https://site.example/?password=•••'],
  ['Accept', 'text/html;q=0.9', 'text/html;q=0.9'],
])('the header %s: %j becomes %j', (name, value, expected) => {
  expect(redactHeader(name, value)).toBe(expected);
});
