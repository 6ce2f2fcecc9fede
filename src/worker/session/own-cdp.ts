import type { CDPSession, Page } from 'playwright-core';
import { sendDirectly } from '../cdp/playwright-internals.ts';

const sessions = new WeakMap<Page, Promise<CDPSession>>();

/** The worker's one session on a page. Chromium repeats every event for each further one. */
export function ownCdp(page: Page): Promise<CDPSession> {
  const session = sessions.get(page) ?? page.context().newCDPSession(page).then(sendDirectly);
  sessions.set(page, session);
  return session;
}

/** Each `Page.enable` sets its options anew, so all who share the session must send the same. */
export const enablePageEvents = (cdp: CDPSession) => cdp.send('Page.enable', { enableFileChooserOpenedEvent: true });
