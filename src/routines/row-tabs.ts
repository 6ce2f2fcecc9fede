// Which tab of the browser each of a routine's labels stands for in one row.
import { z } from 'zod';
import { WheelhouseError } from '../base/errors.ts';
import type { Step } from '../protocol/step.ts';
import { FIRST_TAB } from './build-routine.ts';
import type { CallOutcome } from './tool-calls.ts';

type Tabs = Record<string, string>;
type Call = (tool: string, args: Record<string, unknown>) => Promise<CallOutcome>;

const listSchema = z.array(z.object({ tab_id: z.string(), current: z.boolean(), opener_id: z.string().optional() }));

async function listTabs(call: Call) {
  const { data, error } = await call('manage_tab', { action: 'list' });
  if (error) throw error;
  return listSchema.parse(data.tabs);
}

/** The labels that a step, as it was done, has given a tab. */
export function tabsAfter(saved: Step, done: Step | undefined, tabs: Tabs): Tabs {
  const opened = done?.result.newTabs ?? [];
  const own = saved.action === 'open_tab' ? (opened[0]?.tab ?? done?.tab) : done?.tab;
  const labelled = opened.flatMap(({ tab }, index) => {
    const label = saved.result.newTabs?.[index]?.tab;
    return label ? [[label, tab]] : [];
  });
  return { ...tabs, ...(own && { [saved.tab ?? FIRST_TAB]: own }), ...Object.fromEntries(labelled) };
}

/** Adds the tab that a step needs, if no step has named it: the caller's own, or a popup that opened late. */
export async function tabsBefore(step: Step, tabs: Tabs, call: Call): Promise<Tabs> {
  if (step.action === 'open_tab') {
    // The new tab becomes the current one, so this is the last chance to tell which that was.
    const current = tabs[FIRST_TAB] ?? (await listTabs(call)).find((tab) => tab.current)?.tab_id;
    return current ? { ...tabs, [FIRST_TAB]: current } : tabs;
  }
  if (!step.tab || step.tab === FIRST_TAB || tabs[step.tab]) return tabs;
  const known = Object.values(tabs);
  const popups = (await listTabs(call)).filter(
    ({ tab_id, opener_id = '' }) => known.includes(opener_id) && !known.includes(tab_id),
  );
  const popup = popups.at(-1);
  if (popup) return { ...tabs, [step.tab]: popup.tab_id };
  throw new WheelhouseError('not_found', 'The step belongs in another tab, which no step of this run has opened.');
}

/** Leaves the browser as the row found it, so that a thousand rows do not leave a thousand tabs. */
export async function closeOpenedTabs({ [FIRST_TAB]: first, ...opened }: Tabs, call: Call): Promise<void> {
  const ids = Object.values(opened);
  if (ids.length === 0) return;
  const open = await listTabs(call).catch(() => []);
  for (const { tab_id } of open) if (ids.includes(tab_id)) await call('browser_tabs', { action: 'close', tab_id });
  if (first) await call('browser_tabs', { action: 'select', tab_id: first, snapshot: false });
}

/** A row that failed may have left an alert open, or a form that asks before it is left. Either would stop the next row. */
export async function leaveFailedPage(call: Call): Promise<void> {
  const leave = () => call('browser_navigate', { url: 'about:blank' });
  let left = await leave();
  if (left.error?.code === 'dialog_open') {
    await call('browser_handle_dialog', { accept: false });
    left = await leave();
  }
  if (left.steps[0]?.result.dialog?.type === 'beforeunload') await call('browser_handle_dialog', { accept: true });
}
