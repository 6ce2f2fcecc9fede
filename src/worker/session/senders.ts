// Which documents a request or a message may be from. The rules on reading go by that.
import type { Frame, Page, Request } from 'playwright-core';
import { webOriginOf } from '../../protocol/address.ts';
import { pageOf } from './request-page.ts';

const MAX_REMEMBERED = 1000;
const MAX_ADDRESS_LENGTH = 1000;

/** For each page, who has requested each address. */
const requesters = new WeakMap<Page, Map<string, Set<string>>>();

/** Of a frame and of those around it. */
function originsAround(frame: Frame | null): string[] {
  return frame ? [webOriginOf(frame.url()) ?? [], originsAround(frame.parentFrame())].flat() : [];
}

export function sendersOfRequest(request: Request): string[] {
  const frame = pageOf(request) && request.frame();
  if (frame && !request.isNavigationRequest()) return originsAround(frame);
  return [webOriginOf(request.url()) ?? [], originsAround(frame?.parentFrame() ?? null)].flat();
}

export function noteRequesters(page: Page, address: string, senders: string[]): void {
  if (address.length > MAX_ADDRESS_LENGTH) return;
  const known = requesters.get(page) ?? new Map<string, Set<string>>();
  requesters.set(page, known.set(address, new Set([...(known.get(address) ?? []), ...senders])));
  for (const oldest of known.keys()) {
    if (known.size <= MAX_REMEMBERED) break;
    known.delete(oldest);
  }
}

/** Playwright tells a message's script, but not its frame. So it is from whichever frame loaded that script, or else from any. */
export function sendersOfMessage(page: Page, scriptAddress: string): string[] {
  const present = [...new Set(page.frames().flatMap((frame) => webOriginOf(frame.url()) ?? []))];
  const loaders = present.filter((origin) => requesters.get(page)?.get(scriptAddress)?.has(origin));
  return loaders.length > 0 ? loaders : present;
}
