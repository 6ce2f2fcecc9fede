import { z } from 'zod';
import { toAddress } from '../../protocol/address.ts';
import { navigate, traverseHistory } from '../../protocol/commands/actions.ts';
import { pageInfo, pageSource } from '../../protocol/commands/inspection.ts';
import { needed } from '../arguments.ts';
import { TAB_ARGUMENTS, urlSchema } from '../page-arguments.ts';
import { pageData } from '../page-reply.ts';
import { defineTool, type ToolContext } from '../tool.ts';
import { actionJson, success } from './replies.ts';

export async function infoReply({ send }: ToolContext) {
  const { loading, canGoBack, canGoForward, ...facts } = await send(pageInfo, {});
  return success({ ...pageData(facts), loading, can_go_back: canGoBack, can_go_forward: canGoForward });
}

export const navigatePage = defineTool({
  name: 'navigate_page',
  description: "Open a URL or move through the history, returning the page with refs; or read the tab's state or HTML.",
  input: {
    action: z.enum(['navigate', 'go_back', 'go_forward', 'get_info', 'get_source']),
    url: urlSchema.optional(),
    offset: z.number().int().min(0).optional().describe('get_source: the `next_offset` of a reply that was cut'),
    ...TAB_ARGUMENTS,
  },
  format: 'json',
  access: { effect: 'act', effectOf: ({ action }) => (action.startsWith('get_') ? 'read' : 'act') },
  policy: { checks: 'input', intent: ({ action }) => ({ sentence: `Page: ${action}` }) },
  audit: { arguments: ['action'] },
  async run({ action, url, offset = 0 }, context) {
    switch (action) {
      case 'navigate':
        return actionJson(await context.send(navigate, { url: toAddress(needed(url, 'url', action)) }));
      case 'go_back':
      case 'go_forward':
        return actionJson(
          await context.send(traverseHistory, { direction: action === 'go_back' ? 'back' : 'forward' }),
        );
      case 'get_info':
        return infoReply(context);
      case 'get_source': {
        const { source, length, ...facts } = await context.send(pageSource, { offset });
        const end = offset + source.length;
        const cut = end < length && { truncated: true, next_offset: end };
        return success({ ...pageData(facts), source, total_length: length, ...cut });
      }
    }
  },
});
