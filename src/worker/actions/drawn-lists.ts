import { WheelhouseError } from '../../base/errors.ts';
import type { Target } from '../view/page-view.ts';
import type { ListLook, ListStage } from '../walker/acting/options.ts';
import type { ActionContext } from './action-context.ts';
import { clickTarget } from './click.ts';
import { prepareEntry } from './entry.ts';
import { focusOn, sendKey } from './keys.ts';
import { authorizeStep, entering, retryUntilReady, TYPE } from './targets.ts';
import { enter } from './type-text.ts';

const MAX_SCAN_MS = 20_000;

/** `shownAlready` is for a multi-select that removes chosen options from its list. */
export type Search = ListLook & { shownAlready?: boolean };

export async function pressInList(context: ActionContext, control: Target, key: string): Promise<void> {
  await authorizeStep(context, { action: 'browser_press_key', verb: `Press ${key} in` }, control);
  await sendKey(context, key, control.frame);
  await context.settle();
}

/** Returns false for a target that is itself the list. */
async function open(context: ActionContext, control: Target, value: string): Promise<boolean> {
  for (let clicks = 1; ; clicks++) {
    const opener = await context.ask(control.call('prepareToOpen'));
    if (!opener) return false;
    await clickTarget(context, await context.ask(control.related(opener.face)));
    await context.settle();
    // A list without roles cannot say that it is open, and the click may have closed it.
    if (!opener.wasOpen || clicks === 2) return true;
    if ((await context.ask(control.call('findOption', value, 'opened'))).offered.length > 0) return true;
  }
}

/** A list may also fetch more items whenever its end comes into view. */
async function scan(context: ActionContext, control: Target, value: string, stage: ListStage): Promise<ListLook> {
  const end = Date.now() + Math.min(MAX_SCAN_MS, (context.call.deadline - Date.now()) / 2);
  for (let size = 0; ; ) {
    const look = await context.input(
      () => control.call('scanForOption', value, stage, end - Date.now()),
      control.frame,
    );
    if (look.option || look.unfinished || look.size <= size) return look;
    await context.settle();
    const { offered } = await context.ask(control.call('findOption', value, stage));
    if (offered.length === 0) return look;
    size = look.size;
  }
}

/** Items often arrive later than anything that can be waited for. */
async function awaitOption(
  context: ActionContext,
  control: Target,
  value: string,
  stage: ListStage,
): Promise<ListLook> {
  const scanned = await scan(context, control, value, stage);
  if (scanned.option || scanned.unfinished) return scanned;
  const notYet = new WheelhouseError('not_found', 'The option has not come yet.', { next: 'Wait.' });
  let latest = scanned;
  await retryUntilReady(context, async () => {
    latest = await control.call('findOption', value, stage);
    return latest.option ?? notYet;
  }).catch((error) => {
    if (error !== notYet) throw error;
  });
  return latest.option?.exact
    ? latest
    : latest.option || scanned.offered.length <= 1
      ? scan(context, control, value, stage)
      : scanned;
}

/**
 * Types the value, then its first word, since the search may match only a part of the label. If neither helps, the
 * field is restored.
 */
async function searchFor(
  context: ActionContext,
  control: Target,
  field: Target,
  value: string,
  stage: ListStage,
): Promise<ListLook> {
  const original = (await context.ask(field.call('fieldState'))).value;
  async function query(words: string): Promise<void> {
    const state = await context.ask(field.call('fieldState'));
    await authorizeStep(context, entering(TYPE, words, state), field);
    await enter(context, await prepareEntry(context, field, state, words));
    await context.settle();
  }
  await query(value);
  const found = await awaitOption(context, control, value, stage);
  const firstWord = /[\p{L}\p{N}]+/u.exec(value)?.[0] ?? value;
  if (found.option) return found;
  let near: string[] = [];
  if (firstWord !== value && !value.includes('{{')) {
    await query(firstWord);
    const byWord = await scan(context, control, value, stage);
    if (byWord.option) return byWord;
    near = byWord.offered;
  }
  await query(original);
  const unfiltered = await scan(context, control, value, stage);
  return unfiltered.option || unfiltered.offered.length > near.length ? unfiltered : { offered: near };
}

/**
 * Brings an option of a list that the page draws into sight, as a person would.
 *
 * 1. Unless its items are showing, the control is clicked. What that brings up is the list, with roles or without.
 * 2. If the option is not among the items drawn and there is a search field, its name is typed there.
 * 3. A combobox that a click did not open gets the Down key.
 * 4. A list that scrolls is scrolled through, since it may draw only the items in view.
 */
export async function revealOption(context: ActionContext, control: Target, value: string): Promise<Search> {
  let stage: ListStage = 'untouched';
  let look = await context.ask(control.call('findOption', value, stage));
  if (look.offered.length === 0 && (await open(context, control, value))) {
    stage = 'opened';
    look = await context.ask(control.call('findOption', value, stage));
  }
  if (look.option?.exact) return look;
  const [searchId, shown, state] = await context.ask(
    Promise.all([control.call('searchFieldOf'), control.call('shownChoices'), control.call('fieldState')]),
  );
  const isTypedOnly = state.kind === 'line' && state.value.trim() === value.trim();
  if (!look.option && look.offered.length > 0 && shown.includes(value.trim()) && !isTypedOnly)
    return { ...look, shownAlready: true };
  if (searchId !== undefined) {
    return searchFor(context, control, await context.ask(control.related(searchId)), value, stage);
  }
  if (look.offered.length === 0 && control.role === 'combobox' && !(await context.ask(control.call('isExpanded')))) {
    await focusOn(context, control);
    await pressInList(context, control, 'ArrowDown');
  }
  return awaitOption(context, control, value, stage);
}
