import { setTimeout } from 'node:timers/promises';
import type { Feature } from '../session/feature.ts';
import { takeoverOf } from '../takeover/state.ts';

const RETRY_MS = 200;
const TRIES = 150;
const NOTICE = 'The page asked to print, which was cancelled. browser_pdf_save (toolset `pdf`) saves it as a PDF.';

/** Chromium's print preview stops the page's scripts until it is closed. Only a person at the wheel gets to keep it. */
export const printing: Feature = async ({ context, host, notices }) => {
  const browser = context.browser();
  if (!browser) throw new Error('The context has no browser.');
  const cdp = await browser.newBrowserCDPSession();
  const seen = new Set<string>();

  /** The preview is no tab that could be closed, and its own way out works only once it has loaded. */
  async function pressCancel(targetId: string): Promise<void> {
    const { sessionId } = await cdp.send('Target.attachToTarget', { targetId, flatten: false });
    const params = { expression: "chrome.send('dialogClose')" };
    for (let id = 1; id <= TRIES && seen.has(targetId); id++) {
      const message = JSON.stringify({ id, method: 'Runtime.evaluate', params });
      await cdp.send('Target.sendMessageToTarget', { sessionId, message });
      await setTimeout(RETRY_MS);
    }
  }

  function cancel({ targetInfo: { targetId, url } }: { targetInfo: { targetId: string; url: string } }): void {
    if (!/^(chrome|edge):\/\/print\b/.test(url) || seen.has(targetId)) return;
    seen.add(targetId);
    if (takeoverOf(host).mode !== 'none') return;
    notices.add(NOTICE);
    pressCancel(targetId).catch(() => {});
  }

  cdp.on('Target.targetCreated', cancel);
  cdp.on('Target.targetInfoChanged', cancel);
  cdp.on('Target.targetDestroyed', ({ targetId }) => seen.delete(targetId));
  await cdp.send('Target.setDiscoverTargets', { discover: true, filter: [{ type: 'page' }, { type: 'other' }] });
  return [];
};
