import type { BrowserContext } from 'playwright-core';
import { inTarget, type TargetSession } from './target-session.ts';

/** A hidden page of our own can copy and paste as a person does, so no site sees it or needs a permission. */
async function inHiddenPage<T>(context: BrowserContext, work: (page: TargetSession) => Promise<T>): Promise<T> {
  const cdp = await context.browser()?.newBrowserCDPSession();
  if (!cdp) throw new Error('The context has no browser.');
  try {
    const { targetId } = await cdp.send('Target.createTarget', { url: 'about:blank', hidden: true, background: true });
    return await inTarget(cdp, targetId, work);
  } finally {
    // A hidden page ends with the session that made it.
    await cdp.detach().catch(() => {});
  }
}

async function paste(page: TargetSession): Promise<string> {
  await page.evaluate(
    `void (document.onpaste = (event) => { window.pasted = event.clipboardData.getData('text/plain') })`,
  );
  await page.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', commands: ['paste'] });
  const text = await page.evaluate<string>('window.pasted');
  if (text === undefined) throw new Error('The clipboard gave no answer.');
  return text;
}

export const readClipboard = (context: BrowserContext): Promise<string> => inHiddenPage(context, paste);

/** Throws unless the clipboard is empty afterwards. */
export function emptyClipboard(context: BrowserContext): Promise<void> {
  return inHiddenPage(context, async (page) => {
    // The space also replaces the selection that the middle button pastes, which empty text would leave.
    for (const text of [' ', '']) {
      await page.evaluate(`void (document.oncopy = (event) => {
        event.clipboardData.setData('text/plain', '${text}');
        event.preventDefault();
      })`);
      await page.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', commands: ['copy'] });
    }
    if ((await paste(page)) !== '') throw new Error('The clipboard was not emptied.');
  });
}
