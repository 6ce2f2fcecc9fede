import { WheelhouseError } from '../../base/errors.ts';
import { within } from '../../base/waiting.ts';
import { type Tab, urlOf } from './tab.ts';
import type { Tabs } from './tabs.ts';

const PROBE_MS = 1500;
/** A page silent for this long is taken for hung. */
export const SILENCE_MS = 10_000;
/** About how long `recoverTab` takes for a page in an endless loop. */
export const RECOVERY_MS = 2000;

/** Any answer counts, an error too. */
function answers(message: Promise<unknown>, ms: number): Promise<boolean> {
  const answered = message.then(
    () => true,
    () => true,
  );
  return within(answered, ms, () => new Error('No answer')).catch(() => false);
}

export function pageAnswers(tab: Tab, ms = PROBE_MS): Promise<boolean> {
  return answers(tab.cdp.send('Runtime.evaluate', { expression: '0' }), ms);
}

function browserAnswers(tab: Tab): Promise<boolean> {
  return answers(tab.cdp.send('Target.getTargetInfo'), PROBE_MS);
}

/** The page is not loaded again unasked: it may well crash or hang again. */
export async function replaceBroken(tabs: Tabs, tab: Tab, what: 'crashed' | 'hung'): Promise<WheelhouseError> {
  const url = urlOf(tab);
  tab.replacement ??= tabs.replace(tab);
  await tab.replacement;
  return new WheelhouseError('unavailable', `The page in tab ${tab.id} ${what}, and the tab is now blank.`, {
    next: 'Navigate to the page again. What was entered into its fields comes back.',
    details: { error: 'TabCrashed', current_url: url },
  });
}

async function repair(tabs: Tabs, tab: Tab): Promise<WheelhouseError | undefined> {
  if (tab.dialog || tab.page.isClosed()) return undefined;
  if (tab.loading.destination) {
    await answers(tab.cdp.send('Page.stopLoading'), PROBE_MS);
  }
  const [pageIsWell, browserIsWell] = await Promise.all([pageAnswers(tab), browserAnswers(tab)]);
  if (pageIsWell) return undefined;
  if (!browserIsWell) {
    return new WheelhouseError('unavailable', 'The browser is frozen: it answers nothing.', {
      next: 'Try again shortly. A browser that stays frozen is restarted, with its tabs and logins.',
    });
  }
  // Another tab's dialog can hold this one's thread, and that is no reason to end a script.
  if (tabs.list().some((other) => other.dialog)) return undefined;
  await answers(tab.cdp.send('Runtime.terminateExecution'), PROBE_MS);
  if (!(await pageAnswers(tab))) return replaceBroken(tabs, tab, 'hung');
  return new WheelhouseError('timeout', 'A script kept the page from answering, and was stopped.', {
    next: 'The page answers again; take a snapshot to see its state.',
  });
}

/** Recovers a tab after a call timed out on it. Returns an error that says what was wrong, if anything was. */
export function recoverTab(tabs: Tabs, tab: Tab): Promise<WheelhouseError | undefined> {
  tab.recovery ??= repair(tabs, tab).finally(() => {
    tab.recovery = undefined;
  });
  return tab.recovery;
}

export async function recoveryEnded(tab: Tab): Promise<void> {
  await tab.recovery?.catch(() => {});
}
