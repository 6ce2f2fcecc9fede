import type { Page } from 'playwright-core';

const ASK_AGAIN_MS = 250;

async function askAgain(page: Page): Promise<void> {
  const cdp = await page.context().newCDPSession(page);
  const { targetInfo } = await cdp.send('Target.getTargetInfo');
  await cdp.send('Target.closeTarget', { targetId: targetInfo.targetId });
}

/** Chromium drops a close request that arrives as a navigation commits, and Playwright sends it only once. */
export async function closePage(page: Page): Promise<void> {
  // The request fails once the page has closed, which is the goal.
  const timer = setInterval(() => askAgain(page).catch(() => {}), ASK_AGAIN_MS);
  try {
    await page.close();
  } finally {
    clearInterval(timer);
  }
}
