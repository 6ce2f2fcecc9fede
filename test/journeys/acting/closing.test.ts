import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { closePage } from '../../../src/worker/session/close-page.ts';
import { launchOptions } from '../../harness/chromium.ts';

// Chromium forgets about a third of these requests to close.
test('a page closes even just as its navigation commits', async () => {
  const context = await chromium.launchPersistentContext('', launchOptions());
  onTestFinished(() => context.close());
  for (let round = 0; round < 8; round += 1) {
    const page = await context.newPage();
    await page.route('**', (route) => route.fulfill({ contentType: 'text/html', body: '<link rel=icon href=data:>' }));
    await page.goto('http://closing.test', { waitUntil: 'commit' });
    await closePage(page);
    expect(page.isClosed()).toBe(true);
  }
});
