// Keeps a person from typing a secret into a page in which an agent's script may be listening.

const NOTICE =
  "An agent's script or route has changed this page, so what you type could be read. Reload it first (F5).";
const LOOK = `inset: 0 0 auto; width: auto; margin: 0; padding: 12px; border: 0; background: #7a1f1f; color: #fff;
  font: 16px system-ui, sans-serif; text-align: center; pointer-events: none`;
const KEY_EVENTS = ['keydown', 'keypress', 'keyup'];
const TEXT_EVENTS = ['beforeinput', 'paste', 'drop'];

let isLocked: (() => boolean) | undefined;
let notice: HTMLElement | undefined;

function showNotice(text = NOTICE): void {
  if (notice?.isConnected) return;
  notice = Object.assign(document.createElement('div'), { popover: 'manual', role: 'alert', textContent: text });
  notice.style.cssText = LOOK;
  document.documentElement.append(notice);
  notice.showPopover();
}

/** For a page that takes no input at all, and so no F5. */
export const askForReload = () =>
  showNotice("An agent's script runs in this page, so it takes no input. Reload it with the browser's button first.");

function onInputEvent(event: Event): void {
  if (!isLocked?.()) return;
  event.stopImmediatePropagation();
  // Keys keep their default, so that F5 and Tab still work. The text that they would type is refused here.
  if (KEY_EVENTS.includes(event.type)) return;
  event.preventDefault();
  showNotice();
}

/** These listeners are added before any of the page's, so they get each event first. */
export function watchForLockedTyping(): void {
  for (const type of [...KEY_EVENTS, ...TEXT_EVENTS]) addEventListener(type, onInputEvent, true);
}

/** `test` is asked at each key. Without one, the lock is lifted. */
export function lockTyping(test: (() => boolean) | undefined): void {
  isLocked = test;
  if (!test) notice?.remove();
}
