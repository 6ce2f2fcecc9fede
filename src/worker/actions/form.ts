import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { fillForm } from '../../protocol/commands/actions.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { Acting } from './acting.ts';
import { aimAt } from './aiming.ts';
import { focusOn, strike } from './keys.ts';
import { controlAt, pressOn, readBack } from './pointer.ts';
import { choose } from './selecting.ts';
import {
  asField,
  CLICK,
  clearDeed,
  type Deed,
  entering,
  findTarget,
  notInteractable,
  recheck,
  SELECT,
  TYPE,
} from './targets.ts';
import { awaitTypable, enter, prepareEntry, verifyEntry } from './typing.ts';

type Field = z.output<typeof fillForm.params>['fields'][number];
type Verify = () => Promise<void>;

interface Plan {
  target: Target;
  state: FieldState;
  deed: Deed;
}

const MAX_SLIDER_STEPS = 500;

/** The element says what it is more surely than the caller does. */
function deedFor(field: Field, target: Target, { kind }: FieldState): Deed {
  if (kind === 'toggle') return CLICK;
  if (kind === 'select') return SELECT;
  const isList = /^(combobox|listbox)$/.test(target.role) || field.type === 'combobox';
  return isList && (kind === 'other' || field.type === 'combobox') ? SELECT : TYPE;
}

function wantsChecked(target: Target, value: string): boolean {
  if (/^(true|false)$/i.test(value.trim())) return value.trim().toLowerCase() === 'true';
  throw new WheelhouseError('invalid_argument', `${target.label} takes "true" or "false".`, {
    next: 'For a radio group, give the ref of the button to choose, with "true".',
  });
}

async function plan(acting: Acting, field: Field, named: Target): Promise<Plan> {
  const target = await asField(acting, named);
  const state = await acting.ask(target.call('fieldState'));
  const deed = deedFor(field, target, state);
  if (deed === CLICK) wantsChecked(target, field.value);
  return { target, state, deed };
}

async function cleared(acting: Acting, { value }: Field, planned: Plan): Promise<Plan> {
  await clearDeed(acting, entering(planned.deed, value, planned.state), planned.target);
  return planned;
}

/** A selector may name a field that an earlier one brings up; that one is planned when its turn comes. */
async function planIfPresent(acting: Acting, field: Field): Promise<Plan | undefined> {
  const target = await acting
    .ask(acting.view.resolve(field.target, { signal: acting.signal, waitMs: 0 }))
    .catch((error) => {
      if (error instanceof WheelhouseError && error.code === 'not_found') return undefined;
      throw error;
    });
  return target && plan(acting, field, target);
}

/** All that can be is cleared before the first input, so that a refusal or an approval finds the form untouched. */
async function planAndClear(acting: Acting, fields: Field[]): Promise<(Plan | undefined)[]> {
  void acting.screenOrigin();
  // The page answers about later fields while the hub clears earlier ones.
  const underWay = fields.map((field) => ({ field, planning: planIfPresent(acting, field) }));
  for (const { planning } of underWay) planning.catch(() => {});
  const plans: (Plan | undefined)[] = [];
  for (const { field, planning } of underWay) {
    const planned = await planning;
    plans.push(planned && (await cleared(acting, field, planned)));
  }
  return plans;
}

async function setChecked(acting: Acting, target: Target, value: string): Promise<Verify> {
  const wanted = wantsChecked(target, value);
  const { checked } = await acting.ask(target.call('fieldState'));
  if (checked !== wanted) {
    const aimed = await aimAt(acting, target, { needsEnabled: true });
    const control = await controlAt(acting, target, aimed);
    if (control.name !== target.name) await clearDeed(acting, CLICK, control);
    await pressOn(acting, target);
  }
  return async () => {
    const after = await readBack(acting, target);
    if (!after || after.checked === wanted) return;
    const next = target.role === 'radio' ? 'Choose another button of the group.' : 'The page may not allow the change.';
    throw notInteractable(`${target.label} is ${after.checked ? '' : 'un'}checked, against what was asked.`, next);
  };
}

/** A slider that the page draws is moved with the arrow keys, as near to the value as its steps allow. */
async function slide(acting: Acting, target: Target, value: string): Promise<Verify> {
  const wanted = Number(value);
  if (value.trim() === '' || !Number.isFinite(wanted)) {
    throw new WheelhouseError('invalid_argument', `${target.label} takes a number.`, {
      next: 'Give one such as "50".',
    });
  }
  const position = async () => Number((await acting.ask(target.call('fieldState'))).value);
  await focusOn(acting, target);
  let now = await position();
  const sign = Math.sign(wanted - now);
  for (let step = 0; step < MAX_SLIDER_STEPS && (wanted - now) * sign > 0; step++) {
    const earlier = now;
    await strike(acting, sign > 0 ? 'ArrowRight' : 'ArrowLeft', target.frame);
    if ((await position()) === earlier) await acting.ask(target.callInFrame('drawn'));
    now = await position();
    if (now === earlier) break;
  }
  return async () => {
    if (now !== wanted) acting.done += ` ${target.label} stopped at ${now}.`;
  };
}

async function fill(acting: Acting, { target, state, deed }: Plan, value: string): Promise<Verify> {
  if (deed === CLICK) return setChecked(acting, target, value);
  if (deed === SELECT) return (await choose(acting, target, [value])).verify;
  if (state.kind === 'slider') return slide(acting, target, value);
  const entry = await prepareEntry(acting, target, await awaitTypable(acting, target), value);
  await enter(acting, entry);
  return async () => {
    const remark = await verifyEntry(acting, entry);
    acting.done += remark;
  };
}

const fieldCount = (count: number) => `${count} field${count === 1 ? '' : 's'}`;

export async function fillFields(acting: Acting, fields: Field[]): Promise<void> {
  const plans = await planAndClear(acting, fields);
  if (plans[0]) await recheck(acting, plans[0].deed, plans[0].target);

  const checks: Verify[] = [];
  for (const [index, field] of fields.entries()) {
    acting.done = `Filled ${fieldCount(index)} of ${fields.length} and began the next; no later field is filled.`;
    try {
      const planned =
        plans[index] ??
        (await cleared(acting, field, await plan(acting, field, await findTarget(acting, field.target))));
      checks.push(await fill(acting, planned, field.value));
      acting.view.noteFilled(acting.call.seat, planned.target.element, field.value);
    } catch (error) {
      if (!(error instanceof WheelhouseError) || index === 0 || acting.signal.aborted) throw error;
      const message = `Field ${index + 1}: ${error.message} The ${fieldCount(index)} before it stay filled.`;
      throw new WheelhouseError(error.code, message, {
        next: error.next,
        details: { ...error.details, filled: index },
      });
    }
  }
  acting.done = `Filled ${fieldCount(fields.length)}.`;
  await acting.settle();
  await Promise.all(checks.map((verify) => verify()));
}
