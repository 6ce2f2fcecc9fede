import type { Page } from 'playwright-core';

const ASK_AGAIN_MS = 250;

async function askAgain(page: Page): Promise<void> {
  const cdp = await page.context().newCDPSession(page);
  const { targetInfo } = await cdp.send('Target.getTargetInfo');
  await cdp.send('Target.closeTarget', { targetId: targetInfo.targetId });
}

/** Chromium forgets a request to close that meets a navigation as it commits, and Playwright asks only once. */
export async function closePage(page: Page): Promise<void> {
  // Asking fails once the page has gone, which is the aim.
  const timer = setInterval(() => askAgain(page).catch(() => {}), ASK_AGAIN_MS);
  try {
    await page.close();
  } finally {
    clearInterval(timer);
  }
}
