import { withoutSecrets } from '../../../protocol/address.ts';
import { cdpClientNavigated } from '../../../protocol/commands/cdp-clients.ts';
import { createAllowance } from '../../allowance.ts';
import type { SessionDeps } from '../../session/feature.ts';
import type { Tab } from '../../session/tab.ts';

const NAVIGATIONS_PER_MINUTE = 600;
/** The worker may learn of a client's last tab or navigation after the client has left. */
const LINGER_MS = 5000;

interface Frame {
  id: string;
  parentId?: string;
  loaderId: string;
  url: string;
  urlFragment?: string;
  unreachableUrl?: string;
}

interface Navigation {
  url: string;
  failed: boolean;
}

interface User {
  /** Pages that the client has acted in before the worker had made tabs of them. */
  claimed: Set<string>;
  use(tab: Tab): void;
  report(navigation: Navigation): void;
}

export type TabUse = ReturnType<ReturnType<typeof trackTabUse>>;

/**
 * Gives each client a seat, as an agent has: the tab that it acts in is its own, agents are told that it has worked
 * there, and that tab's navigations are journalled as the client's.
 */
export function trackTabUse({ host, router, tabs, seats, guard }: SessionDeps) {
  const users = new Map<string | undefined, User>();
  const tabOf = (pageId: string | undefined) => tabs.list().find(({ loading }) => loading.mainFrameId === pageId);

  /** Navigations of pages that are not tabs yet, so that it is not known whose they are. */
  const early = new Map<string, Navigation[]>();
  const loaders = new Set<string>();

  function report(pageId: string, navigation: Navigation): void {
    if (users.size === 0 || navigation.url === 'about:blank' || host.takeover.mode !== 'none') return;
    const tab = tabOf(pageId);
    // The worker itself loads a page again after a sleep.
    if (tab?.restoring) return;
    const user = tab ? users.get(tab.lastActor) : [...users.values()].find(({ claimed }) => claimed.has(pageId));
    user?.report(navigation);
    if (user || tab) return;
    early.set(pageId, [...(early.get(pageId) ?? []), navigation]);
    setTimeout(() => early.delete(pageId), LINGER_MS).unref();
  }

  // From any session, since a script is often quicker than the worker's own is to attach.
  router.onEvent(({ method, params }) => {
    if (method !== 'Page.frameNavigated' || users.size === 0) return;
    const { id, parentId, loaderId, url, urlFragment = '', unreachableUrl } = (params as { frame: Frame }).frame;
    if (parentId || loaders.has(loaderId)) return;
    loaders.add(loaderId);
    setTimeout(() => loaders.delete(loaderId), 60_000).unref();
    report(id, { url: unreachableUrl ?? url + urlFragment, failed: unreachableUrl !== undefined });
  });

  tabs.onOpened((tab) => {
    const pageId = tab.loading.mainFrameId;
    for (const user of users.values()) if (user.claimed.delete(pageId)) user.use(tab);
    for (const navigation of early.get(pageId) ?? []) report(pageId, navigation);
    let last = tab.page.url();
    tab.cdp.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) last = frame.url + (frame.urlFragment ?? '');
    });
    tab.cdp.on('Page.navigatedWithinDocument', ({ frameId, url }) => {
      if (frameId !== pageId || url === last) return;
      last = url;
      report(pageId, { url, failed: false });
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
      report({ url, failed }) {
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
