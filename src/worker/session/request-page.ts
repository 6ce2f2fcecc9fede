import type { Page, Request } from 'playwright-core';

/** Undefined for a service worker's request, and for a popup's first until its page exists. */
export function pageOf(request: Request): Page | undefined {
  try {
    return request.frame().page();
  } catch {
    return undefined;
  }
}
