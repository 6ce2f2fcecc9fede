import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Notices } from '../session/notices.ts';
import type { BrowserPrompt } from '../session/prompts.ts';
import type { Tab } from '../session/tab.ts';

/** `a passkey prompt: "Use your security key with example.com"` */
export const describePrompt = ({ type, message }: BrowserPrompt): string =>
  `a ${type === 'browser' ? '' : `${type} `}prompt: ${quote(shorten(message, 500))}`;

export function promptFacts(tab: Tab, { type, message }: BrowserPrompt) {
  return { tab_id: tab.id, type, message: shorten(message, 500) };
}

/** Makes it the tab's open prompt, and adds `line` to the next reply. Returns the function to call when it closes. */
export function announcePrompt(notices: Notices, tab: Tab, prompt: BrowserPrompt, line: string): () => void {
  tab.prompts.open = prompt;
  notices.add(line, tab);
  tab.changed.notify();
  return () => {
    if (tab.prompts.open !== prompt) return;
    tab.prompts.open = undefined;
    notices.withdraw(line);
    tab.changed.notify();
  };
}

const MAX_EXPECTED = 50;

/** Makes the running action wait for a prompt, until `stopExpecting`. */
export function expectPrompt({ prompts: { expected } }: Tab, key: string): void {
  if (expected.size >= MAX_EXPECTED) expected.clear();
  expected.set(key, Date.now());
}

export function stopExpecting(tab: Tab, key: string): void {
  if (tab.prompts.expected.delete(key)) tab.changed.notify();
}
