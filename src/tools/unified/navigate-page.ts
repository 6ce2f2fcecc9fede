import { z } from 'zod';
import { toAddress } from '../../protocol/address.ts';
import { navigate, traverseHistory } from '../../protocol/commands/actions.ts';
import { pageInfo, pageSource } from '../../protocol/commands/inspection.ts';
import { needed } from '../arguments.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { urlSchema } from '../core/page-tools.ts';
import type { ToolContext } from '../tool.ts';
import { outcomeReply, pageFields, success } from './replies.ts';

export async function infoReply({ send }: ToolContext) {
  const { loading, canGoBack, canGoForward, ...facts } = await send(pageInfo, {});
  return success({ ...pageFields(facts), loading, can_go_back: canGoBack, can_go_forward: canGoForward });
}

export const navigatePage = defineBrowserTool({
  name: 'navigate_page',
  description: "Open a URL or move through the history, returning the page with refs; or read the tab's state or HTML.",
  toolsets: ['unified'],
  effect: 'act',
  leastRole: 'viewer',
  effectOf: ({ action }) => (action.startsWith('get_') ? 'read' : 'act'),
  replies: 'json',
  input: {
    action: z.enum(['navigate', 'go_back', 'go_forward', 'get_info', 'get_source']),
    url: urlSchema.optional(),
    offset: z.number().int().min(0).optional().describe('get_source: the `next_offset` of a reply that was cut'),
  },
  journalled: ['action'],
  intent: ({ action }) => ({ sentence: `Page: ${action}` }),
  async run({ action, url, offset = 0 }, context) {
    switch (action) {
      case 'navigate':
        return outcomeReply(await context.send(navigate, { url: toAddress(needed(url, 'url', action)) }));
      case 'go_back':
      case 'go_forward':
        return outcomeReply(
          await context.send(traverseHistory, { direction: action === 'go_back' ? 'back' : 'forward' }),
        );
      case 'get_info':
        return infoReply(context);
      case 'get_source': {
        const { source, length, ...facts } = await context.send(pageSource, { offset });
        const end = offset + source.length;
        const cut = end < length && { truncated: true, next_offset: end };
        return success({ ...pageFields(facts), source, total_length: length, ...cut });
      }
    }
  },
});
