import { toAddress } from '../../protocol/address.ts';
import * as commands from '../../protocol/commands/actions.ts';
import { ACTION_ARGUMENTS, urlSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

export const navigate = defineTool({
  name: 'browser_navigate',
  description: 'Open a URL in your current tab and return the page, with refs.',
  input: { url: urlSchema, ...ACTION_ARGUMENTS },
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Open an address' }) },
  audit: { arguments: [] },
  run: async ({ url, snapshot }, { send }) =>
    actionReply(await send(commands.navigate, { url: toAddress(url), snapshot })),
});

export const navigateBack = defineTool({
  name: 'browser_navigate_back',
  description: 'Go back one page.',
  input: ACTION_ARGUMENTS,
  access: { effect: 'act' },
  policy: { checks: 'input', intent: () => ({ sentence: 'Go back' }) },
  audit: { arguments: [] },
  run: async ({ snapshot }, { send }) =>
    actionReply(await send(commands.traverseHistory, { direction: 'back', snapshot })),
});
