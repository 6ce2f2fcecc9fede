import { WheelhouseError } from '../../base/errors.ts';
import type { Call } from '../call.ts';
import { areRelated, dialogOpen } from './dialogs.ts';
import { pageAnswers, SILENCE_MS } from './recovery.ts';
import type { Tab } from './tab.ts';
import type { Tabs } from './tabs.ts';

/** After this long, check whether the page still responds. */
const CHECK_AFTER_MS = 3000;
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

  async function onDialog(holder: Tab) {
    if (immediate || !holder.dialog) return;
    const blocks = holder === tab || (areRelated(holder, tab) && !(await pageAnswers(tab, SHARED_THREAD_MS)));
    if (blocks && holder.dialog) controller.abort(dialogOpen(holder, holder.dialog));
  }

  async function checkForLife() {
    const alive = await pageAnswers(tab, SILENCE_MS);
    if (stopped) return;
    if (alive || tab.inspecting || tab.dialog || tab.prompts.printing || tab.loading.destination) timer.refresh();
    else controller.abort(new WheelhouseError('timeout', `The page has not answered for ${SILENCE_MS / 1000} s.`));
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
      stopListening();
      call.signal.removeEventListener('abort', onCancel);
      tab.page.off('close', onClose).off('crash', onCrash);
    },
  };
}
