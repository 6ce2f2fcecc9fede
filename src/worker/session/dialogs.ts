import type { Dialog } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { describeDialog } from '../../protocol/commands/page-facts.ts';
import type { Tab } from './tab.ts';

export function dialogFacts(tab: Tab, dialog: Dialog) {
  return { tab_id: tab.id, type: dialog.type(), message: shorten(dialog.message(), 500) };
}

export function dialogOpen(tab: Tab, dialog: Dialog): WheelhouseError {
  return new WheelhouseError('dialog_open', `Tab ${tab.id} shows ${describeDialog(dialogFacts(tab, dialog))}.`, {
    next: 'Answer it with browser_handle_dialog. If dialogs never end, close the tab.',
    details: { dialog: dialogFacts(tab, dialog) },
  });
}

/** A popup and its opener may share one thread, so that a dialog in either stops both. */
export function areRelated(one: Tab, other: Tab): boolean {
  return one.openerId === other.id || other.openerId === one.id;
}
