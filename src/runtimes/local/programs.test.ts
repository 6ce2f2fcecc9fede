import { expect, test, vi } from 'vitest';
import { findBrowser } from './programs.ts';

const installed = vi.hoisted(() => new Set());
vi.mock('node:fs', async (original) => ({
  ...(await original()),
  accessSync() {},
  statSync: (path) => ({ isFile: () => installed.has(path) }),
  realpathSync: (path) => path,
}));

test('the default browser type falls back to Chrome only if Chromium is missing, and other types never do', () => {
  installed.add('/opt/google/chrome/chrome');
  expect(findBrowser('chromium', undefined)).toBe('/opt/google/chrome/chrome');
  expect(() => findBrowser('edge', undefined)).toThrow('edge is not installed');
  installed.add('/usr/lib/chromium/chromium');
  expect(findBrowser('chromium', undefined)).toBe('/usr/lib/chromium/chromium');
});
