import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { untilAborted } from '../../base/waiting.ts';
import { toAddress } from '../../protocol/address.ts';
import { type ActionResult, navigate, reportChanges } from '../../protocol/commands/actions.ts';
import * as commands from '../../protocol/commands/tabs.ts';
import type { Step } from '../../protocol/step.ts';
import { type Call, type Handler, handle } from '../call.ts';
import { dialogFacts } from '../session/dialogs.ts';
import type { Feature } from '../session/feature.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import { closingNotice } from '../session/seats.ts';
import { type Tab, titleOf, urlOf } from '../session/tab.ts';
import { authorizeOn } from '../session/tab-command.ts';
import { goTo, navigationIntent } from './navigation.ts';
import { onAction } from './perform.ts';

const openingIntent = (address: string) => navigationIntent(address, 'Open a tab at');

export const tabActions: Feature = (session) => {
  const { tabs, seats } = session;

  function summarize(call: Call, listed = tabs.list()): Promise<commands.TabSummary[]> {
    const current = seats.looksAt(call.seat);
    const summaries = listed.map(async (tab) => ({
      tab_id: tab.id,
      index: tabs.list().indexOf(tab),
      url: shorten(urlOf(tab), 500),
      title: shorten(await titleOf(tab), 200),
      current: tab === current,
      opener_id: tab.openerId,
      isolated_context: tab.isolatedContext,
      dialog: tab.dialog?.type(),
      crashed: tab.crashed || undefined,
    }));
    return untilAborted(Promise.all(summaries), call.signal);
  }

  function named(call: Call, index: number | undefined): Tab {
    if (index === undefined) return call.tabId ? tabs.get(call.tabId) : seats.looksAt(call.seat);
    const tab = tabs.list()[index];
    if (tab) return tab;
    throw new WheelhouseError('not_found', `There is no tab at index ${index}.`, {
      next: `Indexes run from 0 to ${tabs.list().length - 1}; list the tabs to see them.`,
      details: { error: 'TabNotFound' },
    });
  }

  // What follows the choice of a tab is an ordinary action on it, authorized already.
  const load = onAction(
    session,
    navigate,
    { use: 'open', intent: ({ url }) => openingIntent(url) },
    (context, { url }) => goTo(context, url),
  );
  const look = onAction(session, reportChanges, { use: 'read' }, async ({ tab }) => tabs.show(tab));
  const runOn = (tab: Tab, handler: Handler, params: unknown, call: Call) =>
    handler.run(params, { ...call, tabId: tab.id, authorize: async () => {} }) as Promise<ActionResult>;

  return [
    handle(commands.listTabs, async (_params, call) => {
      await authorizeOn(named(call, undefined), call, { action: 'browser_tabs', sentence: 'List the tabs' });
      return { tabs: await summarize(call) };
    }),

    handle(commands.openTab, async ({ url, background, isolatedContext, snapshot }, call) => {
      const address = url === undefined ? undefined : toAddress(url);
      const blank = { action: 'browser_tabs', sentence: 'Open a tab', url: 'about:blank' };
      await call.authorize(address ? openingIntent(address) : blank);
      const shown = tabs.front();
      const contextName = isolatedContext === 'default' ? undefined : isolatedContext;
      const tab = await untilAborted(tabs.open({ owner: call.seat, isolatedContext: contextName }), call.signal);
      if (!background) seats.select(call.seat, tab);
      try {
        const outcome = address
          ? await runOn(tab, load, { url: address, snapshot: snapshot ?? !background }, call)
          : await runOn(tab, look, { snapshot: false }, call);
        const [loaded] = outcome.steps;
        const step: Step = {
          ...loaded,
          action: 'open_tab',
          options: contextName || background ? { isolatedContext: contextName, background } : undefined,
          tab: tab.id,
          result: { ...loaded?.result, newTabs: [{ tab: tab.id, url: outcome.url }] },
        };
        const opened = { kind: 'tab_opened', tab: tab.id } as const;
        return { ...outcome, moved: true, facts: [opened, ...outcome.facts], steps: [step] };
      } catch (error) {
        if (!(error instanceof WheelhouseError)) throw error;
        throw new WheelhouseError(error.code, `Opened tab ${tab.id}. ${error.message}`, error);
      } finally {
        if (background) tabs.show(shown);
      }
    }),

    handle(commands.selectTab, async ({ index, snapshot }, call) => {
      const tab = named(call, index);
      await authorizeOn(tab, call, { action: 'browser_tabs', sentence: `Switch to tab ${tab.id}` });
      seats.select(call.seat, tab);
      const selected: Pick<ActionResult, 'moved' | 'facts' | 'steps'> = {
        moved: true,
        facts: [{ kind: 'tab_selected', tab: tab.id }],
        steps: [{ action: 'select_tab', tab: tab.id, result: {} }],
      };
      if (!tab.dialog) return { ...(await runOn(tab, look, { snapshot }, call)), ...selected };
      const effect = { kind: 'dialog_open', dialog: dialogFacts(tab, tab.dialog) } as const;
      return { ...(await pageFactsOf(tab, session.notices)), ...selected, effects: [effect], pending: [] };
    }),

    handle(commands.closeTab, async ({ index }, call) => {
      const tab = named(call, index);
      await authorizeOn(tab, call, { action: 'browser_tabs', sentence: `Close tab ${tab.id}` });
      await untilAborted(tabs.close(tab), call.signal);
      // The list says which tab is current now.
      session.notices.withdraw(closingNotice(tab, seats.looksAt(call.seat)));
      const step: Step = { action: 'close_tab', tab: tab.id, result: {} };
      return { closed: tab.id, tabs: await summarize(call), steps: [step] };
    }),

    handle(commands.closeOwnTabs, async (_params, call) => {
      await authorizeOn(named(call, undefined), call, { action: 'browser_close', sentence: 'Close own tabs' });
      const isOwn = (tab: Tab) =>
        (tab.owner === call.seat || tab === seats.current(call.seat)) && !seats.isHeld(tab, call.seat);
      const own = call.tabId ? [tabs.get(call.tabId)] : tabs.list().filter(isOwn);
      for (const tab of own) await untilAborted(tabs.close(tab), call.signal);
      const remaining = tabs.list().filter((tab) => tab.owner !== undefined || urlOf(tab) !== 'about:blank');
      return { closed: own.map(({ id }) => id), tabs: await summarize(call, remaining) };
    }),
  ];
};
