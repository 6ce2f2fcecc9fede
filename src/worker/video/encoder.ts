import type { BrowserContext } from 'playwright-core';
import { within } from '../../base/waiting.ts';
import { openHiddenPage } from '../cdp/hidden-page.ts';
import type { Drawing } from '../walker/video/main.ts';

/** WebCodecs needs a secure context. The hidden page's requests never reach the network. */
const ORIGIN = 'https://video.wheelhouse.invalid';
const ANSWER_MS = 20_000;

export type Encoder = ReturnType<typeof createEncoder>;

/** Has Chromium encode frames, so that no runtime needs ffmpeg. Its page exists only from the first frame to `close`. */
export function createEncoder(context: BrowserContext) {
  let opened: ReturnType<typeof open> | undefined;

  async function open() {
    const cdp = await context.browser()?.newBrowserCDPSession();
    if (!cdp) throw new Error('The context has no browser.');
    try {
      const page = await openHiddenPage(cdp, 'video.js');
      if (await page.visit(ORIGIN)) return { cdp, page };
      throw new Error("The encoder's page did not open.");
    } catch (error) {
      await cdp.detach().catch(() => {});
      throw error;
    }
  }

  function close(): void {
    opened?.then(({ cdp }) => cdp.detach()).catch(() => {});
    opened = undefined;
  }

  return {
    /** Resolves with a VP9 frame in base64. After a failure the page is opened anew, and has no earlier stream. */
    async encode(drawing: Drawing): Promise<string> {
      opened ??= open();
      const used = opened;
      try {
        const answer = used.then(({ page }) => page.evaluate<string>(`encode(${JSON.stringify(drawing)})`));
        return await within(answer, ANSWER_MS, () => new Error('The encoder hangs.'));
      } catch (error) {
        if (opened === used) close();
        throw error;
      }
    },
    release(stream: string): void {
      opened?.then(({ page }) => page.evaluate(`release(${JSON.stringify(stream)})`)).catch(() => {});
    },
    close,
  };
}
