import { chromium } from 'playwright-core';
import { pause, within } from '../../src/base/waiting.ts';
import { CALL_TIMEOUT_MS } from './target.ts';

const RETRY_MS = 200;

/** Orders with Playwright through `/cdp`, in a context that the hub must close however the connection ends. */
export async function runScript({ name, token, shop, target, told }, key) {
  const call = { tool: 'a CDP client', key, sdk: 'playwright', outcome: 'unavailable', text: '' };
  told.actions.push({ key, calls: [call] });
  let browser;
  async function order() {
    const context = await browser.newContext({ viewport: null });
    const page = await context.newPage();
    await page.goto(shop.url(`/?by=script&client=${name}&job=${key}`));
    call.outcome = 'outcome_unknown';
    await page.getByRole('button', { name: `Order ${key}` }).click();
    return page.getByText(`Done ${key}`).textContent();
  }
  try {
    const options = { headers: { authorization: `Bearer ${token}` }, timeout: CALL_TIMEOUT_MS };
    browser = await chromium.connectOverCDP(`${target.url.replace('http', 'ws')}/cdp`, options);
    // Playwright waits without end for a new page, which a frozen browser never opens.
    const text = await within(order(), 2 * CALL_TIMEOUT_MS, () => new Error('No answer'));
    Object.assign(call, { outcome: 'ok', text });
    told.scripts++;
  } catch (error) {
    call.text = `Failed: ${error.message.replaceAll('Done', 'done')}`;
    await pause(RETRY_MS);
  }
  if (browser) await within(browser.close(), CALL_TIMEOUT_MS, () => new Error('No answer')).catch(() => {});
  return call.outcome === 'ok';
}
