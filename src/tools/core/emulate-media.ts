import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const emulateMedia = defineTool({
  name: 'browser_emulate_media',
  description: 'Set CSS media features; null resets one.',
  input: { ...commands.mediaShape, ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'target', intent: () => ({ sentence: 'Emulate media features' }) },
  audit: { arguments: Object.keys(commands.mediaShape) },
  run: async ({ snapshot, ...features }, { send }) =>
    actionReply(await send(commands.emulateMedia, { features, snapshot })),
});
