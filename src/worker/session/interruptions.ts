import { WheelhouseError } from '../../base/errors.ts';
import type { Call } from '../call.ts';
import { isConsoleFlooded } from '../cdp/console-traffic.ts';
import { whySilent } from './busy-page.ts';
import { areRelated, dialogOpen } from './dialogs.ts';
import { PROBE_MS, pageAnswers } from './page-answers.ts';
import { SILENCE_MS } from './recovery.ts';
import type { Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';

/** After this long, check whether the page still responds. */
const CHECK_AFTER_MS = 3000;
const EXPLAINING_MS = 3000;
const SHARED_THREAD_MS = 750;

export function tabClosed(tab: Tab): WheelhouseError {
  return new WheelhouseError('not_found', `Tab ${tab.id} closed.`, {
    next: 'List the tabs with browser_tabs.',
    details: { error: 'TabClosed', tab_id: tab.id },
  });
}

export interface Interruptions {
  signal: AbortSignal;
  stop(): void;
}

/** A signal for all that can keep a page from ever answering a call: a dialog, a crash, a close, an endless script. */
export function watchInterruptions(
  tabs: Tabs,
  tab: Tab,
  call: Call,
  { immediate, answersDialog }: { immediate?: boolean; answersDialog?: boolean },
): Interruptions {
  const controller = new AbortController();
  const onCancel = () => controller.abort(call.signal.reason);
  const onClose = () => controller.abort(tabClosed(tab));
  const onCrash = () => controller.abort(new WheelhouseError('unavailable', 'The page crashed.'));
  let stopped = false;
  let lastMoment: NodeJS.Timeout | undefined;

  async function onDialog(holder: Tab) {
    if (immediate || !holder.dialog) return;
    const blocks = holder === tab || (areRelated(holder, tab) && !(await pageAnswers(tab, SHARED_THREAD_MS)));
    if (blocks && holder.dialog) controller.abort(dialogOpen(holder, holder.dialog));
  }

  async function checkForLife() {
    const isSilent = !(await pageAnswers(tab, SILENCE_MS - PROBE_MS));
    const silence = isSilent && !stopped && (isConsoleFlooded() ? 'logging' : await whySilent(tab, PROBE_MS));
    if (stopped) return;
    clearTimeout(lastMoment);
    if (!silence || tab.inspecting || tab.dialog || tab.prompts.printing || tab.loading.destination)
      return void timer.refresh();
    const giveUp = (message: string) => controller.abort(new WheelhouseError('timeout', message));
    if (silence === 'script' || silence === 'stuck')
      return giveUp(`The page has not answered for ${SILENCE_MS / 1000} s.`);
    // A page that is being worked on gets the call's whole time, less what it takes to tell the caller why.
    lastMoment = setTimeout(giveUp, call.deadline - EXPLAINING_MS - Date.now(), 'The page was too busy to answer.');
    timer.refresh();
  }

  const timer = setTimeout(checkForLife, CHECK_AFTER_MS);
  const stopListening = tabs.onDialog(onDialog);
  call.signal.addEventListener('abort', onCancel);
  tab.page.on('close', onClose).on('crash', onCrash);
  if (call.signal.aborted) onCancel();
  if (tab.page.isClosed()) onClose();
  if (tab.crashed) onCrash();
  if (!answersDialog) for (const holder of tabs.list()) void onDialog(holder);

  return {
    signal: controller.signal,
    stop() {
      stopped = true;
      clearTimeout(timer);
      clearTimeout(lastMoment);
      stopListening();
      call.signal.removeEventListener('abort', onCancel);
      tab.page.off('close', onClose).off('crash', onCrash);
    },
  };
}
