import { z } from 'zod';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

const side = z.number().min(100).max(8192);

export const resize = defineTool({
  name: 'browser_resize',
  description: "Set the tab's viewport, in CSS pixels.",
  input: { width: side, height: side, ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Resize the page' }) },
  audit: { arguments: ['width', 'height'] },
  run: async ({ width, height, snapshot }, { send }) =>
    actionReply(await send(commands.resize, { width: Math.round(width), height: Math.round(height), snapshot })),
});
