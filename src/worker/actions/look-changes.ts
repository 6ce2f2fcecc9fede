import { shorten } from '../../base/text.ts';
import { defuse, quote } from '../../base/untrusted.ts';
import type { Target } from '../view/page-view.ts';
import type { LookChanges } from '../walker/acting/look-watch.ts';
import type { ActionContext } from './action-context.ts';
import { REPLY_MS, unlessLeaving } from './settle.ts';

const MAX_CLASSES = 3;

/** Call it before the input. If no line of the snapshot then changes, the reply tells what looks different. */
export async function watchLook(context: ActionContext, target: Target | undefined, { isHover = false } = {}) {
  if (context.watchedDocuments.length > 0) return;
  const watchesMain = !target || target.frame.parentFrame() !== null;
  context.watchedDocuments.push(...(target ? [target.callInFrame] : []), ...(watchesMain ? [context.view.call] : []));
  await context.ask(Promise.all([target?.call('watchLook', isHover), watchesMain && context.view.call('watchLook')]));
}

export function selectionSentence(selected: string): string {
  const shown = selected.length > 160 ? `${shorten(selected, 100)}${selected.slice(-60)}` : selected;
  return `Selected ${quote(shown)}.`;
}

function targetSentence({ added, removed }: NonNullable<LookChanges['target']>): string {
  const list = (names: string[]) =>
    names
      .slice(0, MAX_CLASSES)
      .map((name) => quote(shorten(name, 40)))
      .join(', ');
  const classes = [
    added.length > 0 && `gained class ${list(added)}`,
    removed.length > 0 && `lost class ${list(removed)}`,
  ];
  const detail = classes.filter(Boolean).join('; ');
  return `It looks different now${detail && ` (${detail})`}.`;
}

function sentencesOf({ target, others, canvas, selected, scrolled }: LookChanges): (string | false | undefined)[] {
  return [
    target && targetSentence(target),
    others.length > 0 && `The class, style or picture of ${others.map(defuse).join(', ')} changed.`,
    canvas === 'changed' && 'The picture on a canvas changed; a screenshot shows it.',
    canvas === 'unreadable' && 'No text or control changed. Only a screenshot shows whether the canvas did.',
    selected && selectionSentence(selected),
    scrolled && 'The page scrolled.',
  ];
}

/** Empty if nothing looks different, or if the action did not watch. */
export async function lookChangesOf({ tab, call, signal, watchedDocuments, done }: ActionContext): Promise<string> {
  const asking = Promise.all(watchedDocuments.map((inDocument) => inDocument('lookChanges')));
  const answers = (await unlessLeaving(tab, asking, call.deadline - REPLY_MS / 2, signal)) ?? [];
  const sentences = answers.flatMap((changes) => (changes ? sentencesOf(changes) : []));
  return [...new Set(sentences)].filter((sentence) => sentence && !done.includes(sentence)).join(' ');
}
