import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../base/installation.ts';
import { refuseUnguarded } from './refused-commands.ts';

/** Their paths are in a cookie, a cache, the DOM or a site's own file system. */
const NO_FILES = [
  'CacheStorage.requestEntries',
  'DOM.pushNodeByPathToFrontend',
  'Network.deleteCookies',
  'Network.setCookie',
];

// So that an upgrade of Chromium cannot add one unnoticed.
test("every command in Playwright's copy of the protocol that takes a file's path is refused", () => {
  const types = readFileSync(`${PACKAGE_ROOT}/node_modules/playwright-core/types/protocol.d.ts`, 'utf8');
  const withPaths = types
    .split(/^ {2}export namespace /m)
    .flatMap((domain) =>
      [...domain.matchAll(/export type (\w+)Parameters = \{\n(.*?)^ {4}\}/gms)]
        .filter(([, , fields]) => /^ {6}(\w*(path|directory|folder)\w*|files)\??:/im.test(fields))
        .map(([, name]) => `${/^\w+/.exec(domain)[0]}.${name}`),
    );
  expect(withPaths).toContain('DOM.setFileInputFiles');
  for (const method of withPaths.filter((each) => !NO_FILES.includes(each))) {
    expect(() => refuseUnguarded(method, { files: ['/profile/Preferences'] }), method).toThrow('is refused');
  }
});

test.each([
  ['Input.dispatchDragEvent', { data: { items: [] } }, { data: { items: [], files: ['/profile'] } }],
  ['DOM.setFileInputFiles', { files: [] }, { files: ['/profile'] }],
  ['Target.createBrowserContext', {}, { proxyBypassList: '*' }],
])('%s is refused only with a path or a network of its own', (method, harmless, unguarded) => {
  expect(() => refuseUnguarded(method, harmless)).not.toThrow();
  expect(() => refuseUnguarded(method, unguarded)).toThrow('is refused');
});
