import type { Browsers } from '../browsers/browser.ts';
import { readScreenCover } from '../protocol/commands/takeover.ts';
import type { Frame } from './pictures/frame.ts';

/** Chromium's tabs and address bar, at the top of a maximized window. */
const TOOLBAR_HEIGHT = 87;
const GREY = 0x44;
const WORKER_WAIT_MS = 2000;

/**
 * A page covers its own secrets, but Chromium's address bar, tabs and dialogs are no part of it. This paints over them
 * in a picture of the screen while they show one. With `credentials`, any credential in the address counts.
 */
export async function coverSecrets(browsers: Browsers, browserId: string, credentials: boolean, frame: Frame) {
  const options = { wake: false, deadline: Date.now() + WORKER_WAIT_MS };
  const cover = await browsers
    .send(browserId, readScreenCover, { credentials }, options)
    .catch(() => 'toolbar' as const);
  const rows = { nothing: 0, toolbar: Math.min(TOOLBAR_HEIGHT, frame.height), screen: frame.height }[cover];
  frame.pixels.fill(GREY, 0, rows * frame.width * 4);
}
