import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Intent } from '../../protocol/intent.ts';
import { ask, orStale } from '../view/documents.ts';
import type { Target } from '../view/page-view.ts';

const MAX_ALTERNATIVES = 100;

/** What else an action on the target may amount to, so that a rule on a name also matches its visible text, or a button that Enter presses. */
export async function alternativesTo(
  action: string,
  target: Target,
  pressesEnter: boolean,
): Promise<Intent['alternatives']> {
  const { document, id } = target.element;
  const { shown, buttons } = await orStale(ask(document, 'otherLabels', id, pressesEnter));
  const quoted = (name: string) => quote(shorten(name, 80));
  return [
    ...shown.filter((name) => name !== target.name).map((name) => ({ action, name, note: `it shows ${quoted(name)}` })),
    ...buttons.map((name) => ({ action: 'browser_click', name, note: `which may press ${quoted(name)}` })),
  ].slice(0, MAX_ALTERNATIVES);
}
