// Filling one field of a form, whatever its kind.
import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { ActionFact } from '../../protocol/action-facts.ts';
import type { fillForm } from '../../protocol/commands/actions.ts';
import type { Step } from '../../protocol/step.ts';
import type { Target } from '../view/page-view.ts';
import type { FieldIdentity } from '../walker/acting/field-identity.ts';
import type { FieldState } from '../walker/acting/fields.ts';
import type { ActionContext } from './action-context.ts';
import { pressOn } from './click.ts';
import { aimAt } from './click-point.ts';
import { pressInList } from './drawn-lists.ts';
import { awaitTypable, holds, prepareEntry, verifyEntry } from './entry.ts';
import { focusOn, PRESS_ENTER, sendKey } from './keys.ts';
import { askAfterInput, controlAt, readBack } from './pointer.ts';
import { choose } from './select-option.ts';
import { asField, authorizeStep, CLICK, notInteractable, type PlannedStep, SELECT, TYPE } from './targets.ts';
import { enter } from './type-text.ts';

export type Field = z.output<typeof fillForm.params>['fields'][number];

export interface Plan {
  target: Target;
  state: FieldState;
  step: PlannedStep;
  address: FieldIdentity;
}

/** Each check takes the field as it is now, which may be a re-rendered element. */
export interface Checks {
  /** True if the state alone shows that the value is right, which saves a round trip. */
  isAsGiven?(state: FieldState): boolean;
  /** True if the field is back to how it was before it was filled. */
  isUndone(target: Target): Promise<boolean>;
  /** Throws if it refused the value; says what it holds if that is something else. */
  verify(target: Target): Promise<ActionFact[]>;
}

const MAX_SLIDER_STEPS = 500;

/** Trust the element's real kind over the type that the caller gave. */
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

export async function planField(context: ActionContext, field: Field, named: Target): Promise<Plan> {
  const target = await asField(context, named);
  const [state, address] = await context.ask(Promise.all([target.call('fieldState'), target.call('addressOf')]));
  const step = stepFor(field, target, state);
  if (step === CLICK) wantsChecked(target, field.value);
  return { target, state, step, address };
}

async function setChecked(context: ActionContext, target: Target, value: string): Promise<Checks> {
  const wanted = wantsChecked(target, value);
  const { checked } = await context.ask(target.call('fieldState'));
  if (checked !== wanted) {
    const aimed = await aimAt(context, target, { needsEnabled: true });
    const control = await controlAt(context, target, aimed);
    if (control.name !== target.name) await authorizeStep(context, CLICK, control);
    await pressOn(context, target);
  }
  const isUndone = async (now: Target) => (await readBack(context, now))?.checked === !wanted;
  async function verify(now: Target): Promise<ActionFact[]> {
    if (!(await isUndone(now))) return [];
    const next = now.role === 'radio' ? 'Choose another button of the group.' : 'The page may not allow the change.';
    throw notInteractable(`${now.label} is ${wanted ? 'un' : ''}checked, against what was asked.`, next);
  }
  return { isAsGiven: (state) => state.checked === wanted, isUndone, verify };
}

/** A custom slider is moved with the arrow keys, as close to the value as its steps allow. */
async function slide(context: ActionContext, target: Target, value: string): Promise<Checks> {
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
    await sendKey(context, sign > 0 ? 'ArrowRight' : 'ArrowLeft', target.frame);
    if ((await position()) === earlier) await context.ask(target.callInFrame('drawn'));
    now = await position();
    if (now === earlier) break;
  }
  const positionOf = async (slider: Target) => Number((await readBack(context, slider))?.value ?? now);
  return {
    isUndone: async (slider) => (await positionOf(slider)) !== now,
    async verify(slider) {
      const reached = await positionOf(slider);
      return reached === wanted ? [] : [{ kind: 'slider_stopped', target: slider.shown, at: String(reached) }];
    },
  };
}

async function select(context: ActionContext, { target, state }: Plan, value: string): Promise<Checks> {
  const { warningFor } = await choose(context, target, [value]);
  // A multi-select's list stays open, and would cover the fields below it.
  if (state.kind !== 'select' && (await askAfterInput(context, target.call('isExpanded')))) {
    await pressInList(context, target, 'Escape');
  }
  return {
    isAsGiven: (now) => now.kind === 'select' && now.value === value,
    isUndone: async (now) => (await warningFor(now)).length > 0,
    verify: warningFor,
  };
}

async function write(context: ActionContext, target: Target, value: string): Promise<Checks> {
  const entry = await prepareEntry(context, target, await awaitTypable(context, target), value);
  if (entry.before.kind === 'terminal' && entry.text.includes('\n')) await authorizeStep(context, PRESS_ENTER, target);
  await enter(context, entry);
  async function isUndone(now: Target): Promise<boolean> {
    const state = await readBack(context, now);
    if (!state || state.kind === 'terminal' || state.partial || holds(entry, state)) return false;
    return state.value === '' || state.value === entry.before.value;
  }
  const inNewField = (now: Target) => ({ ...entry, target: now, followed: [], editorText: undefined });
  const isAsGiven = (state: FieldState) => entry.followed.length === 0 && !state.partial && holds(entry, state);
  return { isAsGiven, isUndone, verify: (now) => verifyEntry(context, now === target ? entry : inNewField(now)) };
}

/** The step that filling this field amounts to. */
export function stepOf({ step, state }: Plan, value: string): Pick<Step, 'action' | 'value'> {
  if (step === CLICK) return { action: 'set_checked', value: value.trim().toLowerCase() };
  if (step === SELECT) return { action: 'select', value: [value] };
  return { action: state.kind === 'slider' ? 'set_slider' : 'type', value };
}

/** The plan's step must be authorized. */
export function fillField(context: ActionContext, plan: Plan, value: string): Promise<Checks> {
  if (plan.step === CLICK) return setChecked(context, plan.target, value);
  if (plan.step === SELECT) return select(context, plan, value);
  return plan.state.kind === 'slider' ? slide(context, plan.target, value) : write(context, plan.target, value);
}
