import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Target } from '../view/page-view.ts';
import type { Unchosen } from '../walker/acting/options.ts';
import type { Acting } from './acting.ts';
import { clickTarget, readBack } from './pointer.ts';
import { clearDeed, notInteractable, persist, TYPE } from './targets.ts';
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
function chooseNative(acting: Acting, target: Target, values: string[]): Promise<string[]> {
  return persist(acting, async () => {
    // A select that a widget hides and mirrors can still be set.
    const { obstacle } = await target.call('fieldState');
    if (obstacle === 'disabled') return obstacleError(target, obstacle);
    const result = await acting.input(() => target.call('chooseNative', values), target.frame);
    if ('chosen' in result) return result.chosen;
    if (result.problem === 'single') throw explain(target, result);
    return explain(target, result);
  });
}

async function openList(acting: Acting, target: Target, value: string): Promise<void> {
  await clickTarget(acting, target);
  await acting.settle();
  const state = await acting.ask(target.call('fieldState'));
  if (state.kind !== 'line' || state.obstacle || 'point' in (await acting.ask(target.call('findOption', value))))
    return;
  await clearDeed(acting, TYPE, target);
  await enter(acting, await prepareEntry(acting, target, state, value));
}

async function chooseDrawn(acting: Acting, target: Target, value: string): Promise<string> {
  await acting.ask(target.call('noteOtherOptions'));
  const shown = await acting.ask(target.call('findOption', value));
  if ('offered' in shown && shown.offered.length === 0) await openList(acting, target, value);
  const { option, selected } = await persist(acting, async () => {
    const found = await target.call('findOption', value);
    if ('problem' in found) return explain(target, found);
    const option = await acting.view.at(await target.toViewport(found.point));
    return option ? { option, selected: found.selected } : explain(target, { problem: 'missing', value, offered: [] });
  });
  if (!selected) await clickTarget(acting, option);
  return option.role === 'option' ? option.name : value;
}

/** Chooses in a native select or in a list that the page draws. Returns the check to make once the page is at rest. */
export async function choose(acting: Acting, target: Target, values: string[]) {
  const { kind } = await acting.ask(target.call('fieldState'));
  const labels: string[] = [];
  if (kind === 'select') labels.push(...(await chooseNative(acting, target, values)));
  else for (const value of values) labels.push(await chooseDrawn(acting, target, value));

  async function verify(): Promise<void> {
    const after = kind === 'select' ? await readBack(acting, target) : undefined;
    if (!after || after.value === labels.join(', ')) return;
    acting.done += ` The page then set ${target.label} to ${quoted([after.value])}.`;
  }
  return { chosen: quoted(labels) || 'nothing', verify };
}
