// Which document an entry of a log is from. The rules on reading go by that.
import type { Frame, Page, Request } from 'playwright-core';
import { webOriginOf } from '../guard/read-rules.ts';
import { pageOf } from '../session/request-page.ts';

/** Of a frame and of those around it. */
function originsAround(frame: Frame | null): string[] {
  return frame ? [webOriginOf(frame.url()) ?? [], originsAround(frame.parentFrame())].flat() : [];
}

export function sendersOfRequest(request: Request): string[] {
  const frame = pageOf(request) && request.frame();
  if (frame && !request.isNavigationRequest()) return originsAround(frame);
  return [webOriginOf(request.url()) ?? [], originsAround(frame?.parentFrame() ?? null)].flat();
}

/** Playwright tells a message's script, but not its frame. Unless the script is the page's own, any frame may have run it. */
export function sendersOfMessage(page: Page, scriptAddress: string): string[] {
  const own = webOriginOf(page.url());
  if (own && own === webOriginOf(scriptAddress)) return [own];
  return [...new Set(page.frames().flatMap((frame) => webOriginOf(frame.url()) ?? []))];
}
