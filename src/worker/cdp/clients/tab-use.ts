import { withoutSecrets } from '../../../protocol/address.ts';
import { cdpClientNavigated } from '../../../protocol/commands/cdp-clients.ts';
import { createAllowance } from '../../allowance.ts';
import type { SessionDeps } from '../../session/feature.ts';
import { ERROR_PAGE, type Tab, urlOf } from '../../session/tab.ts';

const NAVIGATIONS_PER_MINUTE = 600;
/** The worker may learn of a client's last tab or navigation after the client has left. */
const LINGER_MS = 5000;

interface User {
  /** Pages that the client has acted in before the worker had made tabs of them. */
  claimed: Set<string>;
  use(tab: Tab): void;
  report(url: string, failed: boolean): void;
}

export type TabUse = ReturnType<ReturnType<typeof trackTabUse>>;

/**
 * Gives each client a seat, as an agent has: the tab that it acts in is its own, agents are told that it has worked
 * there, and that tab's navigations are journalled as the client's.
 */
export function trackTabUse({ host, tabs, seats, guard }: SessionDeps) {
  const users = new Map<string | undefined, User>();
  const tabOf = (pageId: string | undefined) => tabs.list().find(({ loading }) => loading.mainFrameId === pageId);

  tabs.onOpened((tab) => {
    let last = '';
    function report(url: string, failed = false): void {
      last = url;
      if (url !== 'about:blank' && host.takeover.mode === 'none') users.get(tab.lastActor)?.report(url, failed);
    }
    for (const user of users.values()) if (user.claimed.delete(tab.loading.mainFrameId)) user.use(tab);
    report(urlOf(tab), tab.page.url().startsWith(ERROR_PAGE));
    tab.cdp.on('Page.frameNavigated', ({ frame: { parentId, url, urlFragment = '', unreachableUrl } }) => {
      if (!parentId) report(unreachableUrl ?? url + urlFragment, unreachableUrl !== undefined);
    });
    tab.cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId === tab.loading.mainFrameId && url !== last) report(url);
    });
  });

  return (seat: string, actor: string) => {
    const takeAllowance = createAllowance(NAVIGATIONS_PER_MINUTE - 1);
    let hasLeft = false;
    const user: User = {
      claimed: new Set(),
      use(tab) {
        tab.lastActor = seat;
        tab.lastUsedAt = Date.now();
        tab.seenBy.clear();
        guard.noteAction(tab, seat);
        if (!hasLeft) seats.hold(seat, tab);
      },
      report(url, failed) {
        const allowance = takeAllowance();
        if (allowance === 'refused') return;
        host.emit(cdpClientNavigated, {
          actor,
          url: withoutSecrets(url),
          failed,
          lastThisMinute: allowance !== 'allowed',
        });
      },
    };
    users.set(seat, user);

    return {
      tabOf,

      act(pageId: string | undefined): void {
        const tab = tabOf(pageId);
        if (tab) user.use(tab);
        else if (pageId) user.claimed.add(pageId);
      },

      /** Whoever watches the screen should see where input goes. */
      show(pageId: string | undefined): void {
        const tab = tabOf(pageId);
        if (tab && tab !== tabs.front()) tabs.show(tab);
      },

      /** Whether an agent or another client was the last to act in the page. */
      isOthers: (pageId: string | undefined) => (tabOf(pageId)?.lastActor ?? seat) !== seat,

      /** Keeps the client's tabs from being closed as idle. */
      touch(): void {
        for (const tab of tabs.list()) if (tab.owner === seat) tab.lastUsedAt = Date.now();
      },

      leave(): void {
        hasLeft = true;
        seats.vacate(seat);
        setTimeout(() => users.delete(seat), LINGER_MS).unref();
      },
    };
  };
}
