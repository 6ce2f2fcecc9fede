import { shorten } from '../../base/text.ts';
import type { SideEffect } from '../../protocol/action-facts.ts';
import { onlyShown } from '../guard/read-rules.ts';
import { type Tab, titleOf, urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';

const MAX_CHARACTERS = 150;
const POPUP_TITLE_WAIT_MS = 1000;

/** The requests that failed during the action, and the errors that nothing caught. */
export async function failuresOf({ tab, session, since }: ActionContext): Promise<SideEffect[]> {
  // Masked before it is cut, so that no half of a secret is left.
  const shown = (text: string) => shorten(session.host.masker.mask(text), MAX_CHARACTERS);
  const failures = since === undefined ? [] : tab.requests.takeFailures();
  // A refused write is told of a hidden page too, or the action would seem to have worked.
  const told = await onlyShown(failures, (each) =>
    each.kind === 'request' && each.method !== 'GET' ? [] : each.senders,
  );
  return told.map((failure) => {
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
