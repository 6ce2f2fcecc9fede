import { within } from '../../base/waiting.ts';
import type { Tab } from './tab.ts';

export const PROBE_MS = 1500;

/** Any answer counts, an error too. */
export function answers(message: Promise<unknown>, ms: number): Promise<boolean> {
  const answered = message.then(
    () => true,
    () => true,
  );
  return within(answered, ms, () => new Error('No answer')).catch(() => false);
}

export function pageAnswers(tab: Tab, ms = PROBE_MS): Promise<boolean> {
  return answers(tab.cdp.send('Runtime.evaluate', { expression: '0' }), ms);
}
