import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/highlights.ts';
import { TAB_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { defineTool, type ToolContext } from '../tool.ts';

/** More than an account may have waiting. */
const MAX_PENDING = 200;

/** Whoever decides must see the page as it is. The worker removes the highlights that were there before. */
async function awaitedApproval(context: ToolContext<'requests'>): Promise<WheelhouseError | undefined> {
  const filter = { browserId: (await context.browser()).id, pendingOnly: true };
  const { items } = await context.services.requests.records.page(filter, { limit: MAX_PENDING });
  if (!items.some(({ kind }) => kind === 'approval')) return undefined;
  return new WheelhouseError('failed_precondition', 'Nothing is highlighted while a person is asked for an approval.', {
    next: 'Wait for the decision with ask_human, then try again.',
  });
}

export const highlight = defineTool({
  name: 'browser_highlight',
  description: 'Outline an element for the person who watches, until browser_hide_highlight.',
  input: {
    target: targetSchema,
    style: z.string().max(1000).optional().describe('CSS of the outline, such as "outline: 2px dashed red"'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'act', services: ['requests'] },
  policy: { checks: 'target', intent: () => ({ sentence: 'Highlight an element' }) },
  audit: { arguments: ['target'] },
  async run({ target, style = '' }, context) {
    const refusal = await awaitedApproval(context);
    if (refusal) throw refusal;
    const { label, styleIgnored } = await context.send(commands.highlight, { target, style });
    const askedMeanwhile = await awaitedApproval(context);
    if (askedMeanwhile) {
      await context.send(commands.hideHighlight, {});
      throw askedMeanwhile;
    }
    const note = styleIgnored ? " Of `style`, only an outline's colour, line and width (up to 4px) are used." : '';
    return { text: `Highlighted ${label}.${note}` };
  },
});

export const hideHighlight = defineTool({
  name: 'browser_hide_highlight',
  description: "Remove an element's highlight, or with no target all of the tab's.",
  input: { target: targetSchema.optional(), ...TAB_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Remove highlights' }) },
  audit: { arguments: ['target'] },
  async run({ target }, { send }) {
    const { count } = await send(commands.hideHighlight, { target });
    return { text: count > 0 ? `Removed ${counted(count, 'highlight')}.` : 'There was no highlight.', data: { count } };
  },
});
