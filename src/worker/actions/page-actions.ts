import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { describeDialog } from '../../protocol/commands/page-facts.ts';
import { areRelated, dialogFacts } from '../session/dialogs.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';
import { answerPrompt, awaitExpectedPrompts } from './browser-prompt.ts';
import { onAction } from './perform.ts';
import { waitForText } from './wait.ts';

async function answerDialog(context: ActionContext, accept: boolean, promptText: string | undefined): Promise<void> {
  const { tab, session } = context;
  const holder = [tab, ...session.tabs.list().filter((other) => areRelated(other, tab))].find(({ dialog }) => dialog);
  const dialog = holder?.dialog;
  if (!holder || !dialog) {
    // Chromium shows a permission prompt only while its tab is on the screen, where it has just been put.
    if (!tab.prompts.open) await awaitExpectedPrompts(context, 0);
    if (tab.prompts.open) return answerPrompt(context, tab.prompts.open, { accept, text: promptText });
    const elsewhere = session.tabs.list().find((other) => other.dialog ?? other.prompts.open);
    throw new WheelhouseError('failed_precondition', `Tab ${tab.id} shows no dialog.`, {
      next: elsewhere
        ? `Tab ${elsewhere.id} does: pass its tab_id.`
        : 'A dialog drawn by the page has buttons to click.',
    });
  }
  await context.authorize({
    action: 'browser_handle_dialog',
    sentence: `${accept ? 'Accept' : 'Dismiss'} ${describeDialog(dialogFacts(holder, dialog))}`,
    ...(accept && promptText && { content: promptText, concealed: true }),
    url: urlOf(holder),
    target: { role: 'dialog', name: shorten(dialog.message(), 1000) },
  });
  if (holder.dialog !== dialog) {
    throw new WheelhouseError('failed_precondition', 'Someone else has answered that dialog.', {
      next: 'Take a snapshot.',
    });
  }
  holder.dialog = undefined;
  context.steps.begin(accept ? { action: 'accept_dialog', value: promptText } : { action: 'dismiss_dialog' });
  context.facts = [{ kind: 'dialog_answered', type: dialog.type(), accepted: accept }];
  await context.input(() => (accept ? dialog.accept(promptText ?? dialog.defaultValue()) : dialog.dismiss()));
}

export const pageActions: Feature = (session) => [
  onAction(session, commands.answerDialog, { answersDialog: true }, (context, { accept, promptText }) =>
    answerDialog(context, accept, promptText),
  ),
  onAction(
    session,
    commands.waitFor,
    {
      use: 'read',
      ignoresPictures: true,
      intent: ({ text, textGone }) => ({
        action: 'browser_wait_for',
        shownAs: text || textGone ? 'browser_snapshot' : undefined,
        sentence: 'Wait on the page',
      }),
    },
    waitForText,
  ),
  onAction(session, commands.reportChanges, { use: 'read', ignoresPictures: true }, async () => {}),
];
