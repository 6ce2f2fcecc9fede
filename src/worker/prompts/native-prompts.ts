import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { quote } from '../../base/untrusted.ts';
import { pause } from '../../base/waiting.ts';
import type { Feature, SessionDeps } from '../session/feature.ts';
import type { BrowserPrompt, PromptAnswer } from '../session/prompts.ts';
import type { Tab } from '../session/tab.ts';
import { APP_LINK } from './app-links.ts';
import { contentOf, type DialogContent, isDialogBody, openDialogs } from './browser-dialogs.ts';
import { isInputBlocked } from './input-blocked.ts';
import { announcePrompt, describePrompt, stopExpecting } from './tab-prompts.ts';
import { connectUiDevTools, type UiDevTools, type UiNode } from './ui-devtools.ts';

/** Chromium ignores input in a dialog's first half second, and within half a second of input that it has ignored. */
const PRESS_TRIES = 8;
const PRESS_AGAIN_MS = 600;
const READ_TRIES = 20;
const READ_AGAIN_MS = 50;
const MAX_PROBED_TABS = 3;

/**
 * Closed at once unless a person has the wheel. A sandbox has no application to open, and a cancelled sign-in ends its
 * request with the 401, which network/http-auth.ts then offers to answer.
 */
const AUTO_DISMISSED = /^(ExternalProtocolDialog|LoginView)$/;

function typeOf({ name }: UiNode): BrowserPrompt['type'] {
  if (name.startsWith('Authenticator')) return 'passkey';
  return name.includes('Permission') ? 'permission' : 'browser';
}

/** The button that `text` names, or else the one that accepts. "Allow this time" is preferred to "Allow". */
function buttonFor({ buttons }: DialogContent, text: string | undefined) {
  const labelled = (pattern: RegExp) => buttons.find(({ label }) => pattern.test(label));
  const chosen = text
    ? buttons.find(({ label }) => label.toLowerCase() === text.trim().toLowerCase())
    : (labelled(/^Allow this time/) ?? labelled(/^Allow/) ?? buttons.find(({ isDefault }) => isDefault));
  if (chosen) return chosen;
  const labels = buttons.map(({ label }) => quote(label)).join(', ') || 'none';
  throw new WheelhouseError('failed_precondition', `The prompt has no button that matches. Its buttons: ${labels}.`, {
    next: 'Name one as `promptText`, dismiss it with accept: false, or hand over with ask_human.',
  });
}

/** The tab that a dialog covers, or else the one whose site it names. Other bubbles belong to no tab. */
async function findOwningTab({ tabs, views }: SessionDeps, { text, buttons }: DialogContent) {
  const free = tabs.list().filter((tab) => !tab.dialog && !tab.prompts.open?.modal);
  const hostsOf = (tab: Tab) => tab.page.frames().flatMap((frame) => URL.parse(frame.url())?.hostname || []);
  const recency = (tab: Tab) => Math.max(tab.lastUsedAt, ...tab.prompts.expected.values());
  free.sort((a, b) => recency(b) - recency(a));
  const named = free.filter((tab) => hostsOf(tab).some((host) => text.includes(host.replace(/^www\./, ''))));
  for (const tab of [...new Set([...named, ...free])].slice(0, MAX_PROBED_TABS)) {
    if (await isInputBlocked(tab, views.of(tab.page))) return { tab, modal: true };
  }
  return named[0] && buttons.length > 0 ? { tab: named[0], modal: false } : undefined;
}

function watchDialogs(session: SessionDeps, ui: UiDevTools) {
  const { tabs, notices, host } = session;
  /** By the id of its widget: what to call when a dialog has closed. */
  const known = new Map<number, () => void>();
  const isOpen = (widget: UiNode) => openDialogs(ui).some(({ id }) => id === widget.id);

  /** A dialog that moves on to its next step has taken the input as well as one that closes. */
  async function press(widget: UiNode, input: () => Promise<void>): Promise<void> {
    const { text } = await contentOf(ui, widget);
    for (let tries = 0; tries < PRESS_TRIES; tries++) {
      await input();
      for (let polls = 0; polls < 30 && isOpen(widget); polls++) await pause(PRESS_AGAIN_MS / 30);
      const present = openDialogs(ui).find(({ id }) => id === widget.id);
      if (!present || (await contentOf(ui, present)).text !== text) return;
    }
    throw new WheelhouseError('failed_precondition', 'The prompt did not close.', {
      next: 'Close the tab, or hand over with ask_human.',
    });
  }

  function forget(id: number): void {
    known.get(id)?.();
    known.delete(id);
  }

  async function answer(widget: UiNode, { accept, text }: PromptAnswer) {
    const content = await contentOf(ui, widget);
    const button = accept ? buttonFor(content, text) : undefined;
    // A bubble that has lost the focus to its page ignores Escape.
    const clicked = button?.node ?? content.closeButton;
    await press(widget, () => (clicked ? ui.click(clicked) : ui.pressEscape(widget)));
    forget(widget.id);
    await refresh();
    return { fact: { kind: 'prompt_answered', button: button?.label } } as const;
  }

  async function registerDialog(widget: UiNode): Promise<() => void> {
    if (AUTO_DISMISSED.test(widget.name)) {
      await press(widget, () => ui.pressEscape(widget));
      for (const tab of tabs.list()) stopExpecting(tab, APP_LINK);
      return () => {};
    }
    let content = await contentOf(ui, widget);
    // Some dialogs open empty, and get their first step a moment later.
    for (let tries = 0; !content.text && isOpen(widget) && tries < READ_TRIES; tries++) {
      await pause(READ_AGAIN_MS);
      content = await contentOf(ui, widget);
    }
    const owner = await findOwningTab(session, content);
    if (!owner) return () => {};
    const { tab, modal } = owner;
    const prompt = { type: typeOf(widget), message: content.text, modal, answer: answer.bind(undefined, widget) };
    const line = `The browser shows ${describePrompt(prompt)}. Answer it with browser_handle_dialog.`;
    const closed = announcePrompt(notices, tab, prompt, line);
    // Some dialogs outlast the page that they were for, and would block input to the next one.
    const onNavigated = ({ frame }: { frame: { parentId?: string } }) => {
      if (!frame.parentId && host.takeover.mode === 'none') void ui.pressEscape(widget);
    };
    tab.cdp.on('Page.frameNavigated', onNavigated);
    return () => {
      tab.cdp.off('Page.frameNavigated', onNavigated);
      closed();
    };
  }

  async function reconcile(): Promise<void> {
    const open = openDialogs(ui);
    for (const id of known.keys()) if (!open.some((widget) => widget.id === id)) forget(id);
    if (host.takeover.mode !== 'none') return;
    for (const widget of open) if (!known.has(widget.id)) known.set(widget.id, await registerDialog(widget));
  }

  let last = Promise.resolve();
  function refresh(): Promise<void> {
    last = last.then(reconcile).catch((error) => host.log(`A prompt was not read: ${messageOf(error)}`));
    return last;
  }
  return refresh;
}

/**
 * Turns the dialogs that Chromium draws itself into prompts of their tabs, whatever their kind:
 *
 * 1. UI DevTools reports each dialog as it opens, with its text and its buttons.
 * 2. It belongs to the tab that no longer receives mouse events, or else to the tab whose site it names.
 * 3. An answer is a click on a button, or Escape, as a person would give it.
 *
 * While a person has the wheel, new dialogs are left to them.
 */
export const nativePrompts: Feature = (session) => {
  const { context, host, tabs } = session;
  if (!host.spec.privateLoopback) return [];
  let timer: NodeJS.Timeout | undefined;
  function onChange(node: UiNode): void {
    if (!isDialogBody(node)) return;
    // A window that only changes its place among the others is removed and inserted again.
    clearTimeout(timer);
    timer = setTimeout(refresh, 10);
  }
  // Not pendingReplies: no prompt is due in a browser's first moments.
  const watching = connectUiDevTools(host.spec.paths.profile, onChange).then(
    (ui) => watchDialogs(session, ui),
    (error) => host.log(`The browser's own prompts cannot be answered: ${messageOf(error)}`),
  );
  const refresh = async () => (await watching)?.();
  tabs.onOpened((tab) => Object.assign(tab.prompts, { refresh }));
  context.once('close', host.takeover.onChange(refresh));
  return [];
};
