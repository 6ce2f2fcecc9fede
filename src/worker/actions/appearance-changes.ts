import type { SideEffect } from '../../protocol/action-facts.ts';
import type { Target } from '../view/page-view.ts';
import type { ActionContext } from './action-context.ts';
import { REPLY_MS, unlessNavigating } from './settle.ts';

/** Call it before the input. If no line of the snapshot then changes, the reply tells what looks different. */
export async function watchAppearance(context: ActionContext, target: Target | undefined, { isHover = false } = {}) {
  if (context.watchedDocuments.length > 0) return;
  const watchesMain = !target || target.frame.parentFrame() !== null;
  context.watchedDocuments.push(...(target ? [target.callInFrame] : []), ...(watchesMain ? [context.view.call] : []));
  await context.ask(
    Promise.all([target?.call('watchAppearance', isHover), watchesMain && context.view.call('watchAppearance')]),
  );
}

/** Empty if nothing looks different, or if the action did not watch. */
export async function appearanceChangesOf({
  tab,
  call,
  signal,
  watchedDocuments,
  facts,
}: ActionContext): Promise<SideEffect[]> {
  const asking = Promise.all(watchedDocuments.map((inDocument) => inDocument('appearanceChanges')));
  const answers = (await unlessNavigating(tab, asking, call.deadline - REPLY_MS / 2, signal)) ?? [];
  const toldOfSelection = facts.some(({ kind }) => kind === 'text_selected');
  return answers.flatMap((changes) =>
    changes ? { kind: 'look_changed', ...changes, ...(toldOfSelection && { selected: undefined }) } : [],
  );
}
