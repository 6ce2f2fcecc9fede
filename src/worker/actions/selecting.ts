import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Target } from '../view/page-view.ts';
import type { Unchosen } from '../walker/acting/options.ts';
import type { ActionContext } from './action-context.ts';
import { clickTarget } from './clicking.ts';
import { readBack } from './pointer.ts';
import { authorizeStep, notInteractable, retryUntilReady, TYPE } from './targets.ts';
import { enter, obstacleError, prepareEntry } from './typing.ts';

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
    return explain(target, result);
  });
}

async function openList(context: ActionContext, target: Target, value: string): Promise<void> {
  await clickTarget(context, target);
  await context.settle();
  const state = await context.ask(target.call('fieldState'));
  if (state.kind !== 'line' || state.obstacle || 'point' in (await context.ask(target.call('findOption', value))))
    return;
  await authorizeStep(context, TYPE, target);
  await enter(context, await prepareEntry(context, target, state, value));
}

async function chooseDrawn(context: ActionContext, target: Target, value: string): Promise<string> {
  await context.ask(target.call('noteOtherOptions'));
  const shown = await context.ask(target.call('findOption', value));
  if ('offered' in shown && shown.offered.length === 0) await openList(context, target, value);
  const { option, selected } = await retryUntilReady(context, async () => {
    const found = await target.call('findOption', value);
    if ('problem' in found) return explain(target, found);
    const option = await context.view.at(await target.toViewport(found.point));
    return option ? { option, selected: found.selected } : explain(target, { problem: 'missing', value, offered: [] });
  });
  if (!selected) await clickTarget(context, option);
  return option.role === 'option' ? option.name : value;
}

/** Chooses in a native select or in a list that the page draws. Returns the check to make once the page is at rest. */
export async function choose(context: ActionContext, target: Target, values: string[]) {
  const { kind } = await context.ask(target.call('fieldState'));
  const labels: string[] = [];
  if (kind === 'select') labels.push(...(await chooseNative(context, target, values)));
  else for (const value of values) labels.push(await chooseDrawn(context, target, value));

  async function verify(): Promise<void> {
    const after = kind === 'select' ? await readBack(context, target) : undefined;
    if (!after || after.value === labels.join(', ')) return;
    context.done += ` The page then set ${target.label} to ${quoted([after.value])}.`;
  }
  return { chosen: quoted(labels) || 'nothing', verify };
}
