import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const drag = defineTool({
  name: 'browser_drag',
  description: 'Drag one element onto another.',
  input: {
    startTarget: targetSchema,
    endTarget: targetSchema,
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Drag an element' }) },
  audit: { arguments: ['startTarget', 'endTarget'] },
  run: async ({ startTarget, endTarget, snapshot }, { send }) =>
    actionReply(await send(commands.drag, { from: startTarget, to: endTarget, snapshot })),
});
