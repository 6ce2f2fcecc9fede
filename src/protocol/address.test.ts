import { expect, test } from 'vitest';
import { toAddress, withoutSecrets } from './address.ts';

test.each([
  ['example.com', 'https://example.com/'],
  ['example.com:8443/a?b', 'https://example.com:8443/a?b'],
  [' HTTP://Example.com/ä ', 'http://example.com/%C3%A4'],
  ['localhost:3000', 'http://localhost:3000/'],
  ['app.localhost', 'http://app.localhost/'],
  ['localhost.example.com', 'https://localhost.example.com/'],
  ['127.0.0.1:8080/x', 'http://127.0.0.1:8080/x'],
  ['[::1]:8080', 'http://[::1]:8080/'],
  ['about:blank', 'about:blank'],
])('%j opens %s', (written, address) => expect(toAddress(written)).toBe(address));

test.each([
  'file:///etc/hostname',
  'FILE:/etc/hostname',
  'fi\tle:///etc/hostname',
  '\u0001 file:///etc/hostname',
  'view-source:https://example.com',
  'chrome://settings',
  'about:settings',
  'devtools://devtools/bundled/inspector.html',
  'chrome-extension://abc/page.html',
  'javascript:1',
  'blob:https://example.com/1',
  'filesystem:https://example.com/temporary/a',
  'ftp://example.com',
])('%j is refused', (written) => {
  expect(() => toAddress(written)).toThrow(expect.objectContaining({ code: 'permission_denied' }));
});

test.each(['', '/etc/hostname', './page.html', 'two words', 'http://', 'https://exa mple.com'])(
  '%j is not a valid address',
  (written) => {
    expect(() => toAddress(written)).toThrow(expect.objectContaining({ code: 'invalid_argument' }));
  },
);

test('an address for the journal has no credentials and no inline content', () => {
  expect(withoutSecrets('https://ada:pw@example.com/a?b=c')).toBe('https://example.com/a?b=c');
  expect(withoutSecrets('data:text/plain,private')).toBe('data:');
});
