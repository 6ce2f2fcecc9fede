import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { isInputBlocked } from '../prompts/input-blocked.ts';
import { describePrompt, promptFacts } from '../prompts/tab-prompts.ts';
import type { BrowserPrompt, PromptAnswer } from '../session/prompts.ts';
import type { ActionContext } from './action-context.ts';
import { REPLY_MS } from './settle.ts';

/** How long an action waits for a prompt that the page has asked for. Chromium seldom takes a second. */
const PROMPT_WAIT_MS = 4000;
const PRINT_WAIT_MS = 25_000;
const HOW = 'Answer it with browser_handle_dialog, or hand over with ask_human.';

/**
 * Waits until each prompt-raising API call made since then has ended or opened a prompt. Returns whether there were
 * any.
 */
export async function awaitExpectedPrompts(context: ActionContext, since: number): Promise<boolean> {
  const { tab, call, signal } = context;
  const { prompts } = tab;
  const startedAt = Date.now();
  const timeLeft = () =>
    Math.min(startedAt + (prompts.printing ? PRINT_WAIT_MS : PROMPT_WAIT_MS), call.deadline - REPLY_MS) - Date.now();
  const expects = () => [...prompts.expected.values()].some((at) => at >= since);
  const shown = () => prompts.open !== undefined && prompts.open.type !== 'sign-in';
  if (!expects()) return false;
  while ((expects() || prompts.printing) && !shown() && timeLeft() > 0) await tab.changed.next(timeLeft(), signal);
  return true;
}

/** After an action has settled: waits for a prompt that is on its way, so that the reply can name it. */
export async function awaitPendingPrompt(context: ActionContext): Promise<void> {
  if (context.since === undefined) return;
  const waited = await awaitExpectedPrompts(context, context.since);
  // Let the page react to the answer.
  if (waited) {
    context.watchPage();
    await context.settle();
  }
  // A prompt that came unannounced may be what keeps the page busy.
  else if (context.pending.length > 0) await context.ask(context.tab.prompts.refresh());
}

export async function answerPrompt(context: ActionContext, prompt: BrowserPrompt, answer: PromptAnswer): Promise<void> {
  const { tab, call } = context;
  await context.authorize({
    action: 'browser_handle_dialog',
    sentence: `${answer.accept ? 'Accept' : 'Dismiss'} ${describePrompt(prompt)}`,
    ...(answer.accept && answer.text && { content: answer.text, concealed: prompt.type === 'sign-in' }),
    target: { role: 'dialog', name: shorten(prompt.message, 1000) },
  });
  if (tab.prompts.open !== prompt) {
    throw new WheelhouseError('failed_precondition', 'That prompt has closed meanwhile.', { next: 'Take a snapshot.' });
  }
  const action = answer.accept ? 'accept_dialog' : 'dismiss_dialog';
  context.steps.begin({ action, value: answer.text, password: answer.accept && prompt.type === 'sign-in' });
  const { fact, reopen } = await context.input(() => prompt.answer(answer, call));
  context.facts = [fact];
  if (reopen) await context.input(() => tab.cdp.send('Page.navigate', { url: reopen }));
  // The request that brought the prompt up ends a moment after it.
  else if (prompt.type !== 'sign-in')
    await awaitExpectedPrompts(context, Math.max(0, ...tab.prompts.expected.values()));
}

/**
 * Before an action: a page under a modal prompt would get none of its input. Escape dismisses the prompt, as it does
 * for a person, and is then all that the action does.
 */
export async function handleModalPrompt(context: ActionContext, key: unknown): Promise<'dismissed' | 'none'> {
  const { tab } = context;
  const prompt = tab.prompts.open;
  if (!prompt?.modal) return 'none';
  if (typeof key === 'string' && /^esc(ape)?$/i.test(key)) {
    await answerPrompt(context, prompt, { accept: false });
    return 'dismissed';
  }
  throw new WheelhouseError('dialog_open', `The browser shows ${describePrompt(prompt)} over tab ${tab.id}.`, {
    next: HOW,
    details: { dialog: promptFacts(tab, prompt) },
  });
}

/**
 * For input that the page did not receive: throws if a prompt blocks the page. Otherwise the input may be sent again.
 */
export async function failIfCovered(context: ActionContext): Promise<void> {
  const { tab, view } = context;
  await context.ask(tab.prompts.refresh());
  const prompt = tab.prompts.open;
  if (prompt?.modal) {
    const message = `The browser shows ${describePrompt(prompt)}, so the page did not get the input.`;
    throw new WheelhouseError('failed_precondition', message, { next: HOW });
  }
  if (!(await context.ask(isInputBlocked(tab, view)))) return;
  throw new WheelhouseError('failed_precondition', "A window of the browser's own keeps all input from the page.", {
    next: 'Open the address in a new tab, or hand over with ask_human.',
  });
}
