// What was done by hand after a run stopped: which of its steps that stands for, and the routine with it.
import { WheelhouseError } from '../base/errors.ts';
import { compareResults } from '../protocol/compare-results.ts';
import type { Routine } from '../protocol/routine.ts';
import type { Step } from '../protocol/step.ts';
import { generalize, hidesPassword, withTabLabels } from './build-routine.ts';
import { checkRoutine } from './check-routine.ts';
import { outputOf } from './outputs.ts';
import { tabsAfter } from './row-tabs.ts';
import type { Progress } from './run-records.ts';
import { onlyLooks } from './step-kinds.ts';
import { fillStep, type Values } from './values.ts';

export interface Stop {
  routine: Routine;
  progress: Progress;
  values: Values;
  /** The steps done in the browser since. */
  byHand: Step[];
}

const ACTIVATES = ['click', 'press', 'type', 'evaluate', 'page_tool', 'accept_dialog'];

const hasMarkedResult = ({ result }: Step) =>
  Boolean(result.navigated || result.dialog || result.downloads || result.newTabs || result.alerts || result.messages);

/** Whether a step by hand did what the saved one was to do. Enter can stand for a click, if the same came of it. */
function standsFor(byHand: Step, saved: Step, values: Values): boolean {
  if (compareResults(saved.result, byHand.result, Object.values(values)).length > 0) return false;
  if (byHand.action !== saved.action) {
    return hasMarkedResult(saved) && ACTIVATES.includes(saved.action) && ACTIVATES.includes(byHand.action);
  }
  if (byHand.options?.tool !== saved.options?.tool && !hasMarkedResult(saved)) return false;
  const entersText = saved.action === 'type' || saved.action === 'select' || saved.action === 'set_checked';
  return !entersText || hasMarkedResult(saved) || hidesPassword(byHand) || String(byHand.value) === String(saved.value);
}

const aimsAlike = (one: Step, other: Step) =>
  one.action === other.action &&
  one.options?.tool === other.options?.tool &&
  one.locator?.role === other.locator?.role &&
  one.locator?.name === other.locator?.name &&
  (one.locator !== undefined || onlyLooks(one) || one.value === other.value);

/** The steps by hand that stand for the one that stopped and for those right after it, and those that led up to them. */
function align({ routine, progress, values, byHand }: Stop): { before: Step[]; done: Step[] } {
  const [stopped, ...later] = routine.steps.slice(progress.step).map((step) => fillStep(step, values));
  if (!stopped) return { before: [], done: [] };
  const isLater = (step: Step) => !aimsAlike(step, stopped) && later.some((other) => aimsAlike(step, other));
  const at = byHand.findLastIndex((step) => standsFor(step, stopped, values) && !isLater(step));
  const first = byHand[at];
  if (!first) return { before: byHand, done: [] };
  const done = [first];
  for (const step of byHand.slice(at + 1)) {
    const next = later[done.length - 1];
    if (next && aimsAlike(step, next) && standsFor(step, next, values)) done.push(step);
  }
  return { before: byHand.slice(0, at), done };
}

function notKnownIfDone(number: number): WheelhouseError {
  const message = `Step ${number} was tried and did not go as saved, and nothing done since has had its result. It may have taken effect.`;
  return new WheelhouseError('failed_precondition', message, {
    next: `Check the page. Then resume with from: ${number} to run it again, or from: ${number + 1} if it is done.`,
  });
}

/** The routine with `steps` in place of the one that stopped or, if `replaces` is false, before it. */
function repaired({ routine, progress, values }: Stop, steps: Step[], replaces: boolean): Routine {
  const refuse = (why: string) =>
    new WheelhouseError('failed_precondition', `The repair cannot be kept: ${why}.`, {
      next: 'Resume without `keep`.',
    });
  if (steps.length === 0) throw refuse('no step has been done by hand since the run stopped');
  const stopped = routine.steps[progress.step];
  const examples = Object.entries(values).filter(([, value]) => value.trim());
  const labels = new Map(Object.entries(progress.tabs).map(([label, id]) => [id, label]));
  const general = withTabLabels(steps, labels).map((step, index) => {
    const isReplacement = replaces && index === steps.length - 1 && step.action === stopped?.action;
    if (hidesPassword(step) && !isReplacement) throw refuse('a password was typed in it');
    // The saved value says which parameter it is, even where two have the same value in this row.
    const keepsValue =
      isReplacement && (hidesPassword(step) || String(step.value) === String(fillStep(stopped, values).value));
    return { ...generalize(step, examples), ...(keepsValue && { value: stopped.value }) };
  });
  return checkRoutine({ ...routine, steps: routine.steps.toSpliced(progress.step, replaces ? 1 : 0, ...general) });
}

/** Where a row goes on, and with `keep` the routine as repaired. `from` counts from 1. */
export function planResume(stop: Stop, { from, keep }: { from?: number; keep?: boolean }) {
  const { routine, progress } = stop;
  const { before, done } = align(stop);
  if (from === undefined && done.length === 0 && progress.acted) throw notKnownIfDone(progress.step + 1);
  if (from !== undefined && from > routine.steps.length + 1) {
    throw new WheelhouseError('invalid_argument', `The routine has ${routine.steps.length} steps.`, {
      next: `Give \`from\` up to ${routine.steps.length + 1}, which says that all are done.`,
    });
  }
  const next = from === undefined ? progress.step + done.length : from - 1;
  const passed = done.slice(0, Math.max(0, next - progress.step));
  const replaces = next > progress.step;
  const kept = [...before.filter((step) => !onlyLooks(step)), ...passed.slice(0, 1)];
  const mended = keep ? repaired(stop, kept, replaces) : routine;
  const shift = next < progress.step ? 0 : mended.steps.length - routine.steps.length;

  let { tabs } = progress;
  const outputs = progress.outputs.filter(({ name }) => Number(name.slice('step_'.length)) <= next);
  for (const [offset, step] of passed.entries()) {
    const index = progress.step + offset + shift;
    tabs = tabsAfter(mended.steps[index] ?? step, step, tabs);
    outputs.push(...outputOf(index, step.result, step.result.downloads));
  }
  // A row that starts again takes the caller's current tab, since its own may be gone.
  const resumed: Progress = { step: next + shift, tabs: next === 0 && shift === 0 ? {} : tabs, outputs };
  if (stop.byHand.length > 0) resumed.followsRepair = true;
  return { routine: mended, progress: resumed };
}
