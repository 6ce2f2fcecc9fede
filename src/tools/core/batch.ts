import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { reportChanges } from '../../protocol/commands/actions.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { actionText } from '../page-reply.ts';
import { defineTool, type Image, type ToolContext } from '../tool.ts';

const MAX_STEPS = 50;
/** A step that starts with less time than this would be cut off with its result unknown. */
const LEAST_STEP_MS = 3000;

export const stepSchema = z.strictObject({
  tool: z.string().min(1).max(100).describe('Such as browser_click'),
  arguments: z.record(z.string(), z.unknown()).optional(),
});

function stopped(error: WheelhouseError, tool: string, step: number, total: number, replies: string[]) {
  const earlier = step === 1 ? 'No step was done.' : `Done before it:\n${replies.join('\n')}`;
  const held = error.code === 'approval_pending';
  const resume = `call browser_batch with the steps from ${step} on${held ? ', unchanged' : ''}`;
  return new WheelhouseError(
    error.code,
    `Step ${step} of ${total} (${tool}) ${held ? 'is held' : 'failed'}: ${error.message}\n${earlier}`,
    {
      next: `${error.next ?? ''} To resume, ${resume}; earlier steps must not be repeated.`.trim(),
      details: { ...error.details, step, steps_done: step - 1 },
      cause: error.cause,
    },
  );
}

/** A step that reads begins with its page's address, which the step before it may have just given. */
function withoutKnownPage(text: string, replies: string[]): string {
  const [first = '', ...rest] = text.split('\n');
  const justGiven = replies
    .at(-1)
    ?.replace(/^\d+\. /, '')
    .split('\n', 2)
    .includes(first);
  return justGiven && first.startsWith('Page: ') && rest.length > 0 ? rest.join('\n') : text;
}

/** What the steps that were done changed, which none of their replies showed. */
async function unseenChanges({ send }: ToolContext): Promise<string[]> {
  const outcome = await send(reportChanges, {}).catch(() => undefined);
  return outcome?.changes ? [actionText(outcome)] : [];
}

/** A step names a tool that works on a tab, with or without the `browser_` prefix. */
export function toolOfStep(name: string, { findTool }: ToolContext) {
  const named = findTool(name);
  const worksOnTab = named && 'tab_id' in named.input.shape && !named.access.allowedDuringTakeover;
  const fullName = worksOnTab || name.startsWith('browser_') ? name : `browser_${name}`;
  return { name: fullName, canKeepChanges: 'snapshot' in (findTool(fullName)?.input.shape ?? {}) };
}

const IMAGE_TOOLS = ['browser_take_screenshot', 'browser_files'];

/** An equal share, among the steps still to come, of the room for images that earlier steps have left. */
function imageShare(remaining: { name: string }[], earlier: Image[], { imageBytes }: ToolContext): number {
  const room = earlier.reduce((left, { base64 }) => left - base64.length, imageBytes);
  const sharers = remaining.filter(({ name }) => IMAGE_TOOLS.includes(name)).length;
  return Math.max(1, Math.floor(room / Math.max(1, sharers)));
}

const NAME = 'browser_batch';

export const batch = defineTool({
  name: NAME,
  description:
    'Run several browser tools in order in one call, such as fill_form, then click. Stops at the first failure. Returns a line per step and the changes once. Use selectors for elements that appear on the way.',
  input: { steps: z.array(stepSchema).min(1).max(MAX_STEPS), ...TAB_ARGUMENTS },
  access: { effect: 'act' },
  policy: {
    checks: 'arguments',
    intent: ({ steps }) => ({ sentence: `Run ${counted(steps.length, 'step')}` }),
    passive: true,
  },
  audit: { arguments: [] },
  async run({ steps, browser_id, tab_id }, context) {
    const tools = steps.map(({ tool }) => toolOfStep(tool, context));
    if (tools.some(({ name }) => name === NAME)) {
      throw new WheelhouseError('invalid_argument', 'A batch cannot hold a batch; no step was done.', {
        next: 'List all the steps in one.',
      });
    }
    const replies: string[] = [];
    const images: Image[] = [];
    const results: unknown[] = [];
    for (const [index, { name, canKeepChanges }] of tools.entries()) {
      const isLast = index === steps.length - 1;
      const args = {
        ...(browser_id !== undefined && { browser_id }),
        ...(tab_id !== undefined && { tab_id }),
        ...(!isLast && canKeepChanges && { snapshot: false }),
        ...steps[index]?.arguments,
      };
      try {
        if (index > 0 && context.deadline - Date.now() < LEAST_STEP_MS) {
          throw new WheelhouseError('timeout', "The call's time (limits.call_timeout) was used up before it began.");
        }
        const result = await context.invoke(name, args, {
          imageBytes: imageShare(tools.slice(index), images, context),
        });
        const text = 'text' in result ? result.text : JSON.stringify(result.json);
        if (result.failed) throw new WheelhouseError('failed_precondition', text);
        replies.push(`${index + 1}. ${withoutKnownPage(text, replies)}`);
        results.push({ ...('json' in result ? result.json : result.data), steps: result.steps });
        images.push(...(result.images ?? []));
      } catch (error) {
        if (!(error instanceof WheelhouseError)) throw error;
        const looks = index > 0 && error.code !== 'timeout' && !context.signal.aborted;
        const changes = looks ? await unseenChanges(context) : [];
        throw stopped(error, name, index + 1, steps.length, [...replies, ...changes]);
      }
    }
    return { text: replies.join('\n'), data: { results }, ...(images.length > 0 && { images }) };
  },
});
