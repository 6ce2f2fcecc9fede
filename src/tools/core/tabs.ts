import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { quote } from '../../base/untrusted.ts';
import { toAddress } from '../../protocol/address.ts';
import * as commands from '../../protocol/commands/tabs.ts';
import { ACTION_ARGUMENTS, TAB_ARGUMENTS, urlSchema } from '../page-arguments.ts';
import { actionReply } from '../page-reply.ts';
import { defineTool } from '../tool.ts';

function tabLine(tab: commands.TabSummary): string {
  const marks = [
    tab.current && 'current',
    tab.isolated_context && `context ${quote(tab.isolated_context)}`,
    tab.dialog && `${tab.dialog} dialog open`,
    tab.crashed && 'crashed',
  ].filter(Boolean);
  const parts = [`${tab.index}:`, `[tab ${tab.tab_id}]`, tab.url, tab.title && quote(tab.title)];
  return [...parts, marks.length > 0 && `(${marks.join(', ')})`].filter(Boolean).join(' ');
}

const tabLines = (tabs: commands.TabSummary[]) => tabs.map(tabLine).join('\n');

export const tabs = defineTool({
  name: 'browser_tabs',
  description: 'List, open, close or select tabs, by `index` or `tab_id`.',
  input: {
    action: z.enum(['list', 'new', 'close', 'select']),
    index: z.number().multipleOf(1).min(0).optional(),
    url: urlSchema.optional(),
    isolatedContext: z.string().min(1).max(100).optional().describe('For new: a name for separate cookies and storage'),
    ...ACTION_ARGUMENTS,
  },
  access: { effect: 'act', effectOf: ({ action }) => (action === 'list' ? 'read' : 'act') },
  policy: { checks: 'target', intent: ({ action }) => ({ sentence: `Tabs: ${action}` }) },
  audit: { arguments: ['action', 'index', 'isolatedContext'] },
  async run({ action, index, url, isolatedContext, snapshot, tab_id }, { send }) {
    if (action === 'list') {
      const { tabs } = await send(commands.listTabs, {});
      return { text: tabLines(tabs), data: { tabs } };
    }
    if (action === 'new') {
      return actionReply(await send(commands.openTab, { url: url && toAddress(url), isolatedContext, snapshot }));
    }
    if (action === 'close') {
      const { closed, tabs } = await send(commands.closeTab, { index });
      return { text: `Closed tab ${closed}.\n${tabLines(tabs)}`, data: { closed, tabs } };
    }
    if (index === undefined && tab_id === undefined) {
      throw new WheelhouseError('invalid_argument', 'No tab is named.', { next: 'Give `index` or `tab_id`.' });
    }
    return actionReply(await send(commands.selectTab, { index, snapshot }));
  },
});

export const close = defineTool({
  name: 'browser_close',
  description: 'Close your tabs; if none remain, the browser stops. Logins are kept.',
  input: TAB_ARGUMENTS,
  access: { effect: 'act', services: ['browsers'] },
  policy: { checks: 'target', intent: () => ({ sentence: 'Close own tabs' }) },
  audit: { arguments: [] },
  async run({ browser_id, tab_id }, context) {
    const { caller, services } = context;
    // Agents close the browser by habit, which is no reason to create and start their default one.
    if (browser_id === undefined && !caller.browserId && !(await services.browsers.find(caller))) {
      return { text: 'No browser is open.' };
    }
    const { id, state } = await context.browser();
    // Only a running browser can tell whether it has the tab that `tab_id` names.
    if (tab_id === undefined && (state === 'asleep' || state === 'failed')) {
      await context.authorize({ sentence: 'Close own tabs' });
      if (await services.browsers.closeTabsWhileDown(id, caller.seat)) {
        return { text: 'The browser is not running. Your tabs will not be opened again when it starts.' };
      }
    }
    const { closed, tabs } = await context.send(commands.closeOwnTabs, {});
    const data = { closed, tabs };
    const done = closed.length > 0 ? `Closed ${closed.join(', ')}.` : 'You had no tab of your own.';
    if (tabs.length > 0) return { text: `${done} The browser keeps running for these:\n${tabLines(tabs)}`, data };
    await services.browsers.stop(id, { caller, reason: 'Its last tab was closed.' });
    return { text: `${done} No tab remains, so the browser has stopped.`, data };
  },
});
