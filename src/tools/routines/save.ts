import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { fence } from '../../base/untrusted.ts';
import type { Routine } from '../../protocol/routine.ts';
import { buildRoutine } from '../../routines/build-routine.ts';
import { describeStep } from '../../routines/describe-step.ts';
import type { RecentStep } from '../../routines/recent-steps.ts';
import type { Values } from '../../routines/values.ts';
import type { ToolResult } from '../tool.ts';
import type { RunContext } from './run-reply.ts';

const STEPS_SHOWN = 100;

async function ownSteps(context: RunContext) {
  const { id: browserId } = await context.browser();
  return { browserId, steps: await context.services.routines.recent.ofCaller(browserId, context.caller) };
}

export function paramsOf({ params }: Routine): string {
  const names = Object.entries(params).map(([name, param]) =>
    param.default === undefined ? `${name} (required)` : name,
  );
  return names.length > 0 ? `takes ${names.join(', ')}` : 'takes no parameters';
}

export async function listSteps(context: RunContext): Promise<ToolResult> {
  const { steps } = await ownSteps(context);
  const shown = steps.slice(-STEPS_SHOWN).map(({ number, step }) => ({ number, sentence: describeStep(step) }));
  if (shown.length === 0) return { text: 'You have no recent steps in this browser.', data: { steps: [] } };
  return {
    text: fence(shown.map(({ number, sentence }) => `${number}. ${sentence}`).join('\n')),
    data: { steps: shown },
  };
}

function chosen(steps: RecentStep[], numbers: number[] | undefined): RecentStep[] {
  const next = 'Do the task first. Action "steps" lists what can be saved, and `steps` picks from it by number.';
  const missing = numbers?.find((number) => !steps.some((step) => step.number === number));
  if (missing !== undefined) throw new WheelhouseError('not_found', `You have no recent step ${missing}.`, { next });
  if (numbers) return steps.filter(({ number }) => numbers.includes(number));
  const start = steps.findLastIndex(({ step }) => step.action === 'navigate');
  // A device is chosen before its page is opened.
  if (start >= 0) return steps.slice(steps[start - 1]?.step.options?.device ? start - 1 : start);
  throw new WheelhouseError(
    'failed_precondition',
    'None of your recent steps in this browser is a browser_navigate to start from.',
    { next },
  );
}

export async function saveSteps(
  wanted: { name: string; description?: string; numbers?: number[]; values: Values },
  context: RunContext,
): Promise<ToolResult> {
  const { recent, saved } = context.services.routines;
  const { browserId, steps } = await ownSteps(context);
  const routine = buildRoutine({ ...wanted, done: chosen(steps, wanted.numbers) }, recent.digestOf);
  const { revision } = await saved.put(context.caller, routine, { browserId });
  const sentences = routine.steps.map((step, index) => `${index + 1}. ${describeStep(step)}`);
  const head = `${revision > 1 ? 'Replaced' : 'Saved'} ${routine.name}, of ${counted(sentences.length, 'step')}. It ${paramsOf(routine)}.`;
  return { text: `${head}\n${fence(sentences.join('\n'))}`, data: { routine, revision } };
}
