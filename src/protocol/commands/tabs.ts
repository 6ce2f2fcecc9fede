import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stepSchema } from '../step.ts';
import { actionResultSchema } from './actions.ts';

export const tabSummarySchema = z.object({
  tab_id: z.string(),
  index: z.number().int(),
  url: z.string(),
  title: z.string(),
  /** The caller's own current tab. */
  current: z.boolean(),
  opener_id: z.string().optional(),
  isolated_context: z.string().optional(),
  dialog: z.string().optional(),
  crashed: z.literal(true).optional(),
});
export type TabSummary = z.infer<typeof tabSummarySchema>;

const tabList = z.object({ tabs: z.array(tabSummarySchema) });
/** Without an index: the call's tab, or else the seat's. */
const whichTab = z.object({ index: z.number().optional() });

export const listTabs = defineCommand({ name: 'list_tabs', params: z.object({}), result: tabList });

export const openTab = defineCommand({
  name: 'open_tab',
  params: z.object({
    url: z.string().optional(),
    background: z.boolean().optional(),
    isolatedContext: z.string().optional(),
    snapshot: z.boolean().optional(),
  }),
  result: actionResultSchema,
});

export const selectTab = defineCommand({
  name: 'select_tab',
  params: whichTab.extend({ snapshot: z.boolean().optional() }),
  result: actionResultSchema,
});

export const closeTab = defineCommand({
  name: 'close_tab',
  params: whichTab,
  result: tabList.extend({ closed: z.string(), steps: z.array(stepSchema) }),
});

/** `tabs` are those that remain, leaving out a blank one that only keeps the window open. */
export const closeOwnTabs = defineCommand({
  name: 'close_own_tabs',
  params: z.object({}),
  result: tabList.extend({ closed: z.array(z.string()) }),
});
