import type { Frame } from '../base/frame.ts';
import type { Browsers } from '../browsers/browser.ts';
import { readScreenCover } from '../protocol/commands/takeover.ts';
import { paintCover } from '../protocol/screen-cover.ts';

const WORKER_WAIT_MS = 2000;

/**
 * A page covers its own secrets, but Chromium's address bar, tabs and dialogs are no part of it. This paints over them
 * in a picture of the screen while they show one.
 */
export async function coverSecrets(browsers: Browsers, browserId: string, frame: Frame): Promise<void> {
  const options = { wake: false, deadline: Date.now() + WORKER_WAIT_MS };
  paintCover(frame, await browsers.send(browserId, readScreenCover, {}, options).catch(() => 'toolbar' as const));
}
