import { expect, onTestFinished, test, vi } from 'vitest';
import { startCookieBackup } from './cookie-backup.ts';

test('cookies are restored although Chromium never answers the first request for them', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const send = vi.fn(async () => ({ cookies: [], processInfo: [] })).mockReturnValueOnce(new Promise(() => {}));
  const files = { read: () => '[{"name":"login","session":true}]' };
  void startCookieBackup({ send }, { sealedFiles: files, log() {} }, AbortSignal.abort());
  await vi.runAllTimersAsync();
  expect(send).toHaveBeenCalledWith('Storage.setCookies', { cookies: [{ name: 'login' }] });
});
