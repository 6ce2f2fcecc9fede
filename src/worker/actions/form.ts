import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { fillForm } from '../../protocol/commands/actions.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { aimAt } from './aiming.ts';
import { pressOn } from './clicking.ts';
import { focusOn, strike } from './keys.ts';
import { controlAt, readBack } from './pointer.ts';
import { choose } from './selecting.ts';
import {
  asField,
  authorizeStep,
  CLICK,
  entering,
  findTarget,
  notInteractable,
  type PlannedStep,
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
  step: PlannedStep;
}

const MAX_SLIDER_STEPS = 500;

/** The element says what it is more surely than the caller does. */
function stepFor(field: Field, target: Target, { kind }: FieldState): PlannedStep {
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

async function plan(context: ActionContext, field: Field, named: Target): Promise<Plan> {
  const target = await asField(context, named);
  const state = await context.ask(target.call('fieldState'));
  const step = stepFor(field, target, state);
  if (step === CLICK) wantsChecked(target, field.value);
  return { target, state, step };
}

async function authorized(context: ActionContext, { value }: Field, planned: Plan): Promise<Plan> {
  await authorizeStep(context, entering(planned.step, value, planned.state), planned.target);
  return planned;
}

/** A selector may name a field that an earlier one brings up; that one is planned when its turn comes. */
async function planIfPresent(context: ActionContext, field: Field): Promise<Plan | undefined> {
  const target = await context
    .ask(context.view.resolve(field.target, { signal: context.signal, waitMs: 0 }))
    .catch((error) => {
      if (error instanceof WheelhouseError && error.code === 'not_found') return undefined;
      throw error;
    });
  return target && plan(context, field, target);
}

/** All that can be is authorized before the first input, so that a refusal or an approval finds the form untouched. */
async function planAndClear(context: ActionContext, fields: Field[]): Promise<(Plan | undefined)[]> {
  void context.screenOrigin();
  // The page answers about later fields while the hub clears earlier ones.
  const underWay = fields.map((field) => ({ field, planning: planIfPresent(context, field) }));
  for (const { planning } of underWay) planning.catch(() => {});
  const plans: (Plan | undefined)[] = [];
  for (const { field, planning } of underWay) {
    const planned = await planning;
    plans.push(planned && (await authorized(context, field, planned)));
  }
  return plans;
}

async function setChecked(context: ActionContext, target: Target, value: string): Promise<Verify> {
  const wanted = wantsChecked(target, value);
  const { checked } = await context.ask(target.call('fieldState'));
  if (checked !== wanted) {
    const aimed = await aimAt(context, target, { needsEnabled: true });
    const control = await controlAt(context, target, aimed);
    if (control.name !== target.name) await authorizeStep(context, CLICK, control);
    await pressOn(context, target);
  }
  return async () => {
    const after = await readBack(context, target);
    if (!after || after.checked === wanted) return;
    const next = target.role === 'radio' ? 'Choose another button of the group.' : 'The page may not allow the change.';
    throw notInteractable(`${target.label} is ${after.checked ? '' : 'un'}checked, against what was asked.`, next);
  };
}

/** A slider that the page draws is moved with the arrow keys, as near to the value as its steps allow. */
async function slide(context: ActionContext, target: Target, value: string): Promise<Verify> {
  const wanted = Number(value);
  if (value.trim() === '' || !Number.isFinite(wanted)) {
    throw new WheelhouseError('invalid_argument', `${target.label} takes a number.`, {
      next: 'Give one such as "50".',
    });
  }
  const position = async () => Number((await context.ask(target.call('fieldState'))).value);
  await focusOn(context, target);
  let now = await position();
  const sign = Math.sign(wanted - now);
  for (let step = 0; step < MAX_SLIDER_STEPS && (wanted - now) * sign > 0; step++) {
    const earlier = now;
    await strike(context, sign > 0 ? 'ArrowRight' : 'ArrowLeft', target.frame);
    if ((await position()) === earlier) await context.ask(target.callInFrame('drawn'));
    now = await position();
    if (now === earlier) break;
  }
  return async () => {
    if (now !== wanted) context.done += ` ${target.label} stopped at ${now}.`;
  };
}

async function fill(context: ActionContext, { target, state, step }: Plan, value: string): Promise<Verify> {
  if (step === CLICK) return setChecked(context, target, value);
  if (step === SELECT) return (await choose(context, target, [value])).verify;
  if (state.kind === 'slider') return slide(context, target, value);
  const entry = await prepareEntry(context, target, await awaitTypable(context, target), value);
  await enter(context, entry);
  return async () => {
    const remark = await verifyEntry(context, entry);
    context.done += remark;
  };
}

const fieldCount = (count: number) => `${count} field${count === 1 ? '' : 's'}`;

export async function fillFields(context: ActionContext, fields: Field[]): Promise<void> {
  const plans = await planAndClear(context, fields);
  if (plans[0]) await recheck(context, plans[0].step, plans[0].target);

  const checks: Verify[] = [];
  for (const [index, field] of fields.entries()) {
    context.done = `Filled ${fieldCount(index)} of ${fields.length} and began the next; no later field is filled.`;
    try {
      const planned =
        plans[index] ??
        (await authorized(context, field, await plan(context, field, await findTarget(context, field.target))));
      checks.push(await fill(context, planned, field.value));
      context.view.noteFilled(context.call.seat, planned.target.element, field.value);
    } catch (error) {
      if (!(error instanceof WheelhouseError) || index === 0 || context.signal.aborted) throw error;
      const message = `Field ${index + 1}: ${error.message} The ${fieldCount(index)} before it stay filled.`;
      throw new WheelhouseError(error.code, message, {
        next: error.next,
        details: { ...error.details, filled: index },
      });
    }
  }
  context.done = `Filled ${fieldCount(fields.length)}.`;
  await context.settle();
  await Promise.all(checks.map((verify) => verify()));
}
