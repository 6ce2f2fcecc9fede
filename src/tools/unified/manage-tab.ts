import { z } from 'zod';
import { toAddress } from '../../protocol/address.ts';
import { reload } from '../../protocol/commands/actions.ts';
import { closeTab, listTabs, openTab, selectTab } from '../../protocol/commands/tabs.ts';
import { needed } from '../arguments.ts';
import { defineBrowserTool } from '../browser-tool.ts';
import { urlSchema } from '../core/page-tools.ts';
import { infoReply } from './navigate-page.ts';
import { outcomeReply, success } from './replies.ts';

export const manageTab = defineBrowserTool({
  name: 'manage_tab',
  description: 'Create, close, refresh, activate or describe a tab (`tab_id`, or your current one), or list them all.',
  toolsets: ['unified'],
  effect: 'act',
  leastRole: 'viewer',
  effectOf: ({ action }) => (action === 'list' || action === 'get_info' ? 'read' : 'act'),
  replies: 'json',
  input: {
    action: z.enum(['create', 'close', 'refresh', 'activate', 'list', 'get_info']),
    url: urlSchema.optional(),
    background: z.boolean().optional().describe('create: keep your current tab'),
    ignore_cache: z.boolean().optional(),
  },
  journalled: ['action', 'background'],
  intent: ({ action }) => ({ sentence: `Tab: ${action}` }),
  async run({ action, url, background, ignore_cache, tab_id }, context) {
    const { send } = context;
    switch (action) {
      case 'create':
        return outcomeReply(await send(openTab, { url: url && toAddress(url), background }));
      case 'close': {
        const { closed, tabs } = await send(closeTab, {});
        return success({ tab_id: closed, tabs });
      }
      case 'refresh':
        return outcomeReply(await send(reload, { ignoreCache: ignore_cache }));
      case 'activate':
        needed(tab_id, 'tab_id', action);
        return outcomeReply(await send(selectTab, {}));
      case 'list': {
        const { tabs } = await send(listTabs, {});
        return success({ tabs, count: tabs.length });
      }
      case 'get_info':
        return infoReply(context);
    }
  },
});
