import { WheelhouseError } from '../../base/errors.ts';
import { isConsoleFlooded } from '../cdp/console-traffic.ts';
import { noteReading } from '../view/documents.ts';
import { whySilent } from './busy-page.ts';
import { answers, PROBE_MS, pageAnswers } from './page-answers.ts';
import { type Tab, urlOf } from './tab.ts';
import type { Tabs } from './tabs.ts';

/** A page that Chromium has been busy with for this long, since it was first found so, is taken for hung. */
const MAX_DRAWING_MS = 120_000;
/** A page silent for this long is taken for hung, unless Chromium or the walker is at work on it. */
export const SILENCE_MS = 10_000;
/** During a flood of console messages, every answer waits behind some of them. */
const FLOOD_PROBE_MS = 5000;
/** About how long `recoverTab` takes for a page in an endless loop. */
export const RECOVERY_MS = 2000;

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

const drawingSince = new WeakMap<Tab, number>();

function mayGoOnDrawing(tab: Tab): boolean {
  if (!drawingSince.has(tab)) {
    drawingSince.set(tab, Date.now());
    void pageAnswers(tab, 2 * MAX_DRAWING_MS).then((answered) => answered && drawingSince.delete(tab));
  }
  return Date.now() - (drawingSince.get(tab) ?? 0) < MAX_DRAWING_MS;
}

const lagging = () =>
  new WheelhouseError('timeout', 'A page logs faster than the browser can report it, so answers come late.', {
    next: 'Try again shortly. A script that keeps this up is stopped.',
  });

async function repair(tabs: Tabs, tab: Tab): Promise<WheelhouseError | undefined> {
  if (tab.dialog || tab.page.isClosed()) return undefined;
  if (tab.loading.destination) {
    await answers(tab.cdp.send('Page.stopLoading'), PROBE_MS);
  }
  const probeMs = isConsoleFlooded() ? FLOOD_PROBE_MS : PROBE_MS;
  const browserAnswers = answers(tab.cdp.send('Target.getTargetInfo'), probeMs);
  const [silence, browserIsWell] = await Promise.all([whySilent(tab, probeMs), browserAnswers]);
  if (!silence) return undefined;
  if (!browserIsWell && isConsoleFlooded()) return lagging();
  if (!browserIsWell) {
    return new WheelhouseError('unavailable', 'The browser is frozen: it answers nothing.', {
      next: 'Try again shortly. A browser that stays frozen is restarted, with its tabs and logins.',
    });
  }
  // Another tab's dialog can hold this one's thread, and that is no reason to end a script.
  if (tabs.list().some((other) => other.dialog)) return undefined;
  if (silence === 'drawing' && mayGoOnDrawing(tab)) {
    return new WheelhouseError('timeout', 'The browser is still laying out the page, which may be very large.', {
      next: 'Nothing was stopped. Take a snapshot in a moment.',
    });
  }
  const runsScript = silence === 'script' || silence === 'reading';
  // With no script running, this would end whichever one runs next.
  if (runsScript) await answers(tab.cdp.send('Runtime.terminateExecution'), probeMs);
  const answersAgain = await pageAnswers(tab, runsScript ? probeMs : 2 * probeMs);
  // The walker may have set off a layout, which cannot be interrupted.
  if (!answersAgain && !(silence === 'reading' && mayGoOnDrawing(tab))) {
    return isConsoleFlooded() ? lagging() : replaceBroken(tabs, tab, 'hung');
  }
  if (!runsScript) return undefined;
  if (silence === 'reading') {
    noteReading(tab.page, false);
    return new WheelhouseError('timeout', 'The page is very large, and was not read in time.', {
      next: 'Try again. browser_find, or a target, reads only a part of it.',
    });
  }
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
