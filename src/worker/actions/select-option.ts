import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { ActionFact } from '../../protocol/action-facts.ts';
import type { Target } from '../view/page-view.ts';
import type { Unchosen } from '../walker/acting/options.ts';
import type { ActionContext } from './action-context.ts';
import { clickTarget } from './click.ts';
import { revealOption } from './drawn-lists.ts';
import { awaitTypable, obstacleError, prepareEntry } from './entry.ts';
import { askAfterInput, readBack } from './pointer.ts';
import { authorizeStep, entering, notInteractable, retryUntilReady, TYPE } from './targets.ts';
import { enter } from './type-text.ts';

export interface Choice {
  labels: string[];
  /** A warning for the reply if `control` does not show the choice. Undefined once the control is gone. */
  warningFor(control: Target): Promise<ActionFact[]>;
}

const quoted = (labels: string[]) => labels.map((label) => quote(shorten(label, 80))).join(', ');

function explain({ label }: Target, found: Unchosen): WheelhouseError {
  if (found.problem === 'single') {
    return new WheelhouseError('invalid_argument', `${label} takes exactly one option.`, { next: 'Give one value.' });
  }
  const next = found.offered.length > 0 ? `Choose from: ${quoted(found.offered)}.` : 'It shows no options now.';
  if (found.problem === 'disabled') return notInteractable(`The option ${quoted([found.value])} is disabled.`, next);
  return new WheelhouseError('not_found', `${label} has no option ${quoted([found.value])}.`, {
    next,
    details: { error: 'ElementNotFound' },
  });
}

/** Options often arrive late, as when one list fills another. */
function chooseNative(context: ActionContext, target: Target, values: string[]): Promise<string[]> {
  return retryUntilReady(context, async () => {
    // A select that a widget hides and mirrors can still be set.
    const { obstacle } = await target.call('fieldState');
    if (obstacle === 'disabled') return obstacleError(target, obstacle);
    const result = await context.input(() => target.call('chooseNative', values), target.frame);
    if ('chosen' in result) return result.chosen;
    if (result.problem === 'single') throw explain(target, result);
    const standIn = result.problem === 'missing' ? await target.call('customWidgetOf') : undefined;
    if (standIn === undefined) return explain(target, result);
    return chooseAllDrawn(context, await target.related(standIn), values);
  });
}

/** A control often shows a choice shorter or longer than its list does. */
function shows(texts: string[], label: string): boolean {
  const wanted = label.toLowerCase();
  return texts.some((text) => text.toLowerCase().includes(wanted) || wanted.startsWith(text.toLowerCase()));
}

const shownBy = (context: ActionContext, control: Target) => askAfterInput(context, control.call('shownChoices'));

async function chooseDrawn(context: ActionContext, control: Target, value: string): Promise<string> {
  const { option, offered, unfinished, shownAlready } = await revealOption(context, control, value);
  if (shownAlready) return value;
  if (unfinished) {
    throw new WheelhouseError('timeout', `${control.label} is too long to scroll through for ${quoted([value])}.`, {
      next: 'Narrow the list, or scroll near the option and click it.',
    });
  }
  if (!option || option.disabled) throw explain(control, { problem: option ? 'disabled' : 'missing', value, offered });
  if (!option.chosen) await clickTarget(context, await context.ask(control.related(option.id)));
  return option.label;
}

async function chooseAllDrawn(context: ActionContext, control: Target, values: string[]): Promise<string[]> {
  const labels: string[] = [];
  for (const value of values) {
    const hadIt = (await shownBy(context, control))?.includes(value);
    labels.push(await chooseDrawn(context, control, value));
    await context.settle();
    // In a multi-select that does not mark its chosen options, the click has deselected it.
    const shown = hadIt ? await shownBy(context, control) : undefined;
    if (shown && !shows(shown, value)) await chooseDrawn(context, control, value);
  }
  return labels;
}

/** The browser's own list of suggestions cannot be clicked, and choosing from it only puts the text in the field. */
async function typeSuggestion(context: ActionContext, field: Target, values: string[]): Promise<string[]> {
  const [value] = values;
  if (value === undefined || values.length > 1) throw explain(field, { problem: 'single' });
  const state = await awaitTypable(context, field);
  await authorizeStep(context, entering(TYPE, value, state), field);
  await enter(context, await prepareEntry(context, field, state, value));
  return values;
}

/** Chooses in a native select or in a list that the page draws. */
export async function choose(context: ActionContext, target: Target, values: string[]): Promise<Choice> {
  const [{ kind }, hasDatalist] = await context.ask(
    Promise.all([target.call('fieldState'), target.call('suggestsNatively')]),
  );
  const labels = await (kind === 'select' ? chooseNative : hasDatalist ? typeSuggestion : chooseAllDrawn)(
    context,
    target,
    values,
  );

  async function warningFor(control: Target): Promise<ActionFact[]> {
    if (kind === 'select') {
      const after = await readBack(context, control);
      const sorted = (text: string) => text.split(', ').sort().join();
      if (!after || sorted(after.value) === sorted(labels.join(', '))) return [];
      return [{ kind: 'value_reset', target: control.shown, held: shorten(after.value, 80) }];
    }
    const shown = await shownBy(context, control);
    // A menu's button, or a list that marks nothing, never shows a choice.
    if (!shown || (shown.length === 0 && control.role !== 'combobox')) return [];
    if (labels.every((label) => shows(shown, label))) return [];
    return [{ kind: 'choice_not_shown', target: control.shown, shown: shown.slice(0, 5) }];
  }
  return { labels, warningFor };
}
