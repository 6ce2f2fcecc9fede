import { z } from 'zod';
import { toAddress } from '../../protocol/address.ts';
import { reload } from '../../protocol/commands/actions.ts';
import { closeTab, listTabs, openTab, selectTab } from '../../protocol/commands/tabs.ts';
import { needed } from '../arguments.ts';
import { ACTION_ARGUMENTS, urlSchema } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { infoReply } from './navigate-page.ts';
import { actionJson, success } from './replies.ts';

export const manageTab = defineTool({
  name: 'manage_tab',
  description: 'Create, close, refresh, activate or describe a tab (`tab_id`, or your current one), or list them all.',
  input: {
    action: z.enum(['create', 'close', 'refresh', 'activate', 'list', 'get_info']),
    url: urlSchema.optional(),
    background: z.boolean().optional().describe('create: keep your current tab'),
    ignore_cache: z.boolean().optional(),
    ...ACTION_ARGUMENTS,
  },
  format: 'json',
  access: { effect: 'act', effectOf: ({ action }) => (action === 'list' || action === 'get_info' ? 'read' : 'act') },
  policy: { checks: 'target', intent: ({ action }) => ({ sentence: `Tab: ${action}` }) },
  audit: { arguments: ['action', 'background'] },
  async run({ action, url, background, ignore_cache, snapshot, tab_id }, context) {
    const { send } = context;
    switch (action) {
      case 'create':
        return actionJson(await send(openTab, { url: url && toAddress(url), background, snapshot }));
      case 'close': {
        const { closed, tabs } = await send(closeTab, {});
        return success({ tab_id: closed, tabs });
      }
      case 'refresh':
        return actionJson(await send(reload, { ignoreCache: ignore_cache, snapshot }));
      case 'activate':
        needed(tab_id, 'tab_id', action);
        return actionJson(await send(selectTab, {}));
      case 'list': {
        const { tabs } = await send(listTabs, {});
        return success({ tabs, count: tabs.length });
      }
      case 'get_info':
        return infoReply(context);
    }
  },
});
