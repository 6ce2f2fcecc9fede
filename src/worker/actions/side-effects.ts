import { shorten } from '../../base/text.ts';
import type { SideEffect } from '../../protocol/action-facts.ts';
import { type Tab, titleOf, urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';

const MAX_CHARACTERS = 150;
const POPUP_TITLE_WAIT_MS = 1000;

/** The requests that failed during the action, and the errors that nothing caught. */
export function failuresOf({ tab, session, since }: ActionContext): SideEffect[] {
  // Masked before it is cut, so that no half of a secret is left.
  const shown = (text: string) => shorten(session.host.masker.mask(text), MAX_CHARACTERS);
  return (since === undefined ? [] : tab.requests.takeFailures()).map((failure) => {
    if (failure.kind === 'error') return { kind: 'uncaught_error', message: shown(failure.message) };
    const { origin, pathname } = new URL(failure.url);
    const address = shown(origin === URL.parse(urlOf(tab))?.origin ? pathname : origin + pathname);
    return { kind: 'request_failed', method: shorten(failure.method, 10), address, reason: failure.reason };
  });
}

async function announcePopup(popup: Tab): Promise<SideEffect[]> {
  popup.reported = true;
  if (!popup.dialog) {
    await popup.page.waitForLoadState('domcontentloaded', { timeout: POPUP_TITLE_WAIT_MS }).catch(() => {});
  }
  if (popup.page.isClosed()) return [];
  return [
    { kind: 'new_tab', tab: popup.id, title: shorten(await titleOf(popup), 100), url: shorten(urlOf(popup), 300) },
  ];
}

/** The tabs that this one has opened and that no reply has told of. */
export async function newPopups({ tab, session }: ActionContext): Promise<SideEffect[]> {
  const popups = session.tabs.list().filter((other) => other.openerId === tab.id && !other.reported);
  return (await Promise.all(popups.map(announcePopup))).flat();
}

export function newFileChooser(tab: Tab): SideEffect[] {
  if (!tab.fileChooser || tab.fileChooser === tab.reportedChooser) return [];
  tab.reportedChooser = tab.fileChooser;
  return [{ kind: 'file_chooser_open' }];
}
