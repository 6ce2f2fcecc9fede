import type { Frame, Page } from 'playwright-core';
import { pause } from '../../base/waiting.ts';

const VIEWER = /^chrome-extension:\/\/mhjfbmdgcfjbbpaeojofohoefgiehjai\//;
const VIEWER_WAIT_MS = 15_000;
/** The size of block that the viewer's own Save button asks for. */
const BLOCK_BYTES = 16_000_000;

// These run inside Chromium's PDF viewer.
const VIEWER_STATE = `document.querySelector('pdf-viewer')?.loadState_`;
const readBlock = (offset: number, size: number) => `(async () => {
  const controller = document.querySelector('pdf-viewer').currentController;
  const { dataToSave, totalFileSize } = await controller.getSaveDataBlock('ORIGINAL', ${offset}, ${size});
  return { total: totalFileSize, base64: new Uint8Array(dataToSave).toBase64() };
})()`;

export const viewerIn = (page: Page) => page.frames().find((frame) => VIEWER.test(frame.url()));

async function loadedViewer(page: Page, signal: AbortSignal): Promise<Frame | undefined> {
  for (const until = Date.now() + VIEWER_WAIT_MS; Date.now() < until; await pause(50, signal)) {
    const viewer = viewerIn(page);
    const state = await viewer?.evaluate(VIEWER_STATE).catch(() => undefined);
    if (state === 'success') return viewer;
    if (state === 'failed') break;
  }
  return undefined;
}

/**
 * The bytes of the PDF on the screen, from the viewer that holds them. Asking the site again would fail for the answer
 * to a form, a one-time address or a revoked blob. This is no public interface, so it may give nothing.
 */
export async function bytesInViewer(page: Page, maxBytes: number, signal: AbortSignal): Promise<Buffer[] | undefined> {
  const viewer = await loadedViewer(page, signal);
  if (!viewer) return undefined;
  const blocks: Buffer[] = [];
  let offset = 0;
  let total = 0;
  try {
    do {
      const size = Math.min(total - offset, BLOCK_BYTES);
      const block = await viewer.evaluate<{ total: number; base64: string }>(readBlock(offset, size));
      const bytes = Buffer.from(block.base64, 'base64');
      if (bytes.length === 0) return undefined;
      blocks.push(bytes);
      offset += bytes.length;
      total = block.total;
    } while (offset < total && offset <= maxBytes);
    return blocks;
  } catch {
    return undefined;
  }
}
