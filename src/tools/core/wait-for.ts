import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const waitFor = defineTool({
  name: 'browser_wait_for',
  description: 'Wait until `text` shows or `textGone` goes, or just for `time`; returns what changed.',
  input: {
    time: z.number().min(0).optional().describe('Seconds, at most 30; with a text, the limit'),
    text: z.string().max(2000).optional(),
    textGone: z.string().max(2000).optional(),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'read' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Wait on the page' }) },
  audit: { arguments: ['time'] },
  async run({ time, ...args }, { send }) {
    if (time !== undefined || args.text || args.textGone)
      return actionReply(await send(commands.waitFor, { ...args, seconds: time }));
    throw new WheelhouseError('invalid_argument', 'There is nothing to wait for.', {
      next: 'Give `text`, `textGone` or `time`.',
    });
  },
});
