import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import type { Target } from '../view/page-view.ts';
import { refIn } from '../view/refs.ts';
import type { ActionContext } from './action-context.ts';
import { type Checks, type Field, fillField, type Plan, planField, stepOf } from './form-fields.ts';
import { askAfterInput, readBack } from './pointer.ts';
import type { StepDraft } from './step-recorder.ts';
import { authorizeStep, entering, findTarget, notInteractable, recheck, retryUntilReady } from './targets.ts';

interface Filled {
  field: Field;
  plan: Plan;
  checks: Checks;
  step: StepDraft;
  /** The element that got the value. `plan.target` is another once the page has drawn the field anew. */
  filledIn: Target;
  /** It did not keep the value even before any other field was touched. */
  refused: Promise<boolean>;
}

const hasCode = (error: unknown, code: string) => error instanceof WheelhouseError && error.code === code;

const isRef = ({ target }: Field) => (typeof target === 'string' ? refIn(target) : target.ref) !== undefined;

async function authorized(context: ActionContext, { value }: Field, plan: Plan): Promise<Plan> {
  await authorizeStep(context, entering(plan.step, value, plan.state), plan.target);
  return plan;
}

/** A selector may name a field that an earlier one brings up; that one is planned when its turn comes. */
async function planIfPresent(context: ActionContext, field: Field): Promise<Plan | undefined> {
  const target = await context
    .ask(context.view.resolve(field.target, { signal: context.signal, waitMs: 0 }))
    .catch((error) => {
      if (hasCode(error, 'not_found')) return undefined;
      throw error;
    });
  return target && planField(context, field, target);
}

/**
 * Every field that is present is authorized before the first input, so that a refusal or an approval leaves the form
 * untouched.
 */
async function planAndAuthorize(context: ActionContext, fields: Field[]): Promise<(Plan | undefined)[]> {
  void context.screenOrigin();
  // The page answers about later fields while the hub authorizes earlier ones.
  const underWay = fields.map((field) => ({ field, planning: planIfPresent(context, field) }));
  for (const { planning } of underWay) planning.catch(() => {});
  const plans: (Plan | undefined)[] = [];
  for (const { field, planning } of underWay) {
    const plan = await planning;
    plans.push(plan && (await authorized(context, field, plan)));
  }
  return plans;
}

/** Finds a field that the page has re-rendered: by its selector, or for a ref by its identity. */
async function replan(context: ActionContext, field: Field, { target, address }: Plan): Promise<Plan | undefined> {
  if (!isRef(field)) return planIfPresent(context, field);
  // Some forms redraw by loading the page again.
  const reloaded = target.element.document.gone && !target.frame.parentFrame();
  const inDocument = reloaded ? await findTarget(context, 'html') : target;
  const id = await askAfterInput(context, inDocument.callInFrame('findRerenderedField', address));
  return id === undefined ? undefined : planField(context, field, await context.ask(inDocument.related(id)));
}

/** A field that was only re-rendered needs no second policy check. */
function authorizeIfOther(context: ActionContext, field: Field, earlier: Plan, fresh: Plan): Promise<Plan> | Plan {
  const isSame =
    fresh.step === earlier.step &&
    fresh.target.name === earlier.target.name &&
    fresh.address.meaning === earlier.address.meaning;
  return isSame ? fresh : authorized(context, field, fresh);
}

async function fillAndWait(
  context: ActionContext,
  { field, plan: planned, step }: Pick<Filled, 'field' | 'plan' | 'step'>,
  isLast: boolean,
): Promise<Filled> {
  let plan = planned;
  const checks = await fillField(context, plan, field.value).catch(async (error) => {
    if (!hasCode(error, 'stale_ref')) throw error;
    const fresh = await retryUntilReady<Plan>(context, async () => (await replan(context, field, planned)) ?? error);
    plan = await authorizeIfOther(context, field, planned, fresh);
    context.steps.aim(step, plan.target);
    return fillField(context, plan, field.value);
  });
  const { target } = plan;
  // The page answers in order, so leaving the field and asking what that started share a round trip.
  if (!isLast) context.input(() => target.call('leave'), target.frame).catch(() => {});
  await context.settle({ ifBusy: !isLast });
  context.view.noteFilled(context.call.seat, target.element, field.value);
  step.finished = true;
  return { field, plan, step, checks, filledIn: target, refused: checks.isUndone(target).catch(() => false) };
}

/** Points `filled` at the field that has taken its place. False if there is none. */
async function findAgain(context: ActionContext, filled: Filled): Promise<boolean> {
  if (context.tab.loading.destination) return false;
  const fresh = await replan(context, filled.field, filled.plan).catch(() => undefined);
  // On the page that the form has led to, the same selector means another field.
  if (!fresh || fresh.address.meaning !== filled.plan.address.meaning) return false;
  filled.plan = fresh;
  context.view.noteFilled(context.call.seat, fresh.target.element, filled.field.value);
  return true;
}

/** `undone`: it had its value and has lost it. `doubtful`: it may hold something else, or have refused the value. */
type Verdict = 'right' | 'gone' | 'undone' | 'doubtful';

async function judge(context: ActionContext, filled: Filled): Promise<Verdict> {
  const { checks, refused } = filled;
  const state = await readBack(context, filled.plan.target);
  if (state && checks.isAsGiven?.(state)) return 'right';
  if (!state && !(await findAgain(context, filled))) return 'gone';
  return (await checks.isUndone(filled.plan.target)) && !(await refused) ? 'undone' : 'doubtful';
}

async function review(context: ActionContext, all: Filled[]): Promise<(verdict: Verdict) => Filled[]> {
  const verdicts = await Promise.all(all.map((filled) => judge(context, filled)));
  return (verdict) => all.filter((_, index) => verdicts[index] === verdict);
}

const labelsOf = (fields: Filled[]) => fields.map(({ plan }) => plan.target.label).join(', ');

async function checkAll(context: ActionContext, all: Filled[]): Promise<void> {
  let those = await review(context, all);
  // A form that its last field has sent comes back empty, and must not be sent again.
  const wasSent = all.at(-1)?.filledIn.element.document.gone;
  const toRefill = wasSent ? [] : those('undone');
  for (const filled of toRefill) {
    Object.assign(filled, await fillAndWait(context, filled, filled === toRefill.at(-1)));
  }
  if (toRefill.length > 0) those = await review(context, all);
  for (const { step } of [...those('undone'), ...those('doubtful')]) step.finished = false;
  const lost = labelsOf(those('undone'));
  if (lost && wasSent) {
    throw notInteractable(
      `The page was loaded again, without the values of ${lost}.`,
      'See whether the form was sent before you fill it again.',
    );
  }
  if (lost) {
    throw notInteractable(
      `The page cleared or reset ${lost}. The other fields are filled.`,
      'Another field may rule its value out. Fill that one first, or choose another value.',
    );
  }
  const remarks = await Promise.all(those('doubtful').map(({ plan, checks }) => checks.verify(plan.target)));
  const gone = those('gone').filter(({ filledIn }) => !filledIn.element.document.gone);
  context.facts.push(...remarks.flat());
  if (gone.length > 0) context.facts.push({ kind: 'fields_gone', targets: gone.map(({ plan }) => plan.target.shown) });
}

function inField(error: unknown, index: number, context: ActionContext): unknown {
  if (!(error instanceof WheelhouseError) || index === 0 || context.signal.aborted) return error;
  const message = `Field ${index + 1}: ${error.message} The ${counted(index, 'field')} before it stay filled.`;
  return new WheelhouseError(error.code, message, { next: error.next, details: { ...error.details, filled: index } });
}

/**
 * Fills a form that may draw itself anew after any field.
 *
 * 1. Every field that is present is found and authorized.
 * 2. Each is filled and left. If that started a request, a timer or a navigation, it is waited for.
 * 3. A field that has been replaced meanwhile is found afresh.
 * 4. At the end all are read back. Those that the page has emptied or reset are filled once more, and read again.
 */
export async function fillFields(context: ActionContext, fields: Field[]): Promise<void> {
  const plans = await planAndAuthorize(context, fields);
  if (plans[0]) await recheck(context, plans[0].step, plans[0].target);

  let all: Filled[] = [];
  for (const [index, field] of fields.entries()) {
    context.facts = [{ kind: 'filled', count: index, of: fields.length }];
    try {
      const plan =
        plans[index] ??
        (await authorized(context, field, await planField(context, field, await findTarget(context, field.target))));
      const step = context.steps.begin(stepOf(plan, field.value), plan.target);
      const filled = await fillAndWait(context, { field, plan, step }, index === fields.length - 1);
      // Of two values for one field, the later counts.
      all = [...all.filter((earlier) => earlier.filledIn.ref !== filled.filledIn.ref), filled];
    } catch (error) {
      throw inField(error, index, context);
    }
  }
  context.facts = [{ kind: 'filled', count: fields.length }];
  await checkAll(context, all);
}
