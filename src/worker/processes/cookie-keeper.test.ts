import { expect, onTestFinished, test, vi } from 'vitest';
import { keepCookies } from './cookie-keeper.ts';

test('cookies are put back although Chromium never answers the first question about them', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const send = vi.fn(async () => ({ cookies: [], processInfo: [] })).mockReturnValueOnce(new Promise(() => {}));
  const files = { read: () => '[{"name":"login","session":true}]' };
  void keepCookies({ send }, files, AbortSignal.abort(), () => {});
  await vi.runAllTimersAsync();
  expect(send).toHaveBeenCalledWith('Storage.setCookies', { cookies: [{ name: 'login' }] });
});
