import { createHash } from 'node:crypto';
import type { BrowserContext } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Call, WorkerHost } from '../call.ts';
import type { Notices } from '../session/notices.ts';
import { type Tab, urlOf } from '../session/tab.ts';
import type { Tabs } from '../session/tabs.ts';
import { takeoverOf } from '../takeover/state.ts';
import type { PageViews } from '../view/page-view.ts';
import { createApprovalStates } from './approval-state.ts';
import { createRequestGuard } from './request-guard.ts';

interface Deps {
  context: BrowserContext;
  host: WorkerHost;
  tabs: Tabs;
  views: PageViews;
  notices: Notices;
  provenance: { markApproved(url: string): void };
}

/** The addresses of a tab and of its frames. */
export const addressesIn = (tab: Tab): string[] => [
  ...new Set(
    [urlOf(tab), ...tab.page.frames().map((frame) => frame.url())].map(
      (url) => URL.parse(url)?.origin ?? shorten(url, 100),
    ),
  ),
];

export type Guard = Awaited<ReturnType<typeof createGuard>>;

/** The worker's side of policy: what an approval holds for, that no input goes unchecked, and the rules on requests. */
export async function createGuard({ context, host, tabs, views, notices, provenance }: Deps) {
  const states = createApprovalStates(views);
  /** The calls that have acted and not yet ended, oldest first. */
  const acting = new Map<Call, Tab>();

  const browser = context.browser();
  if (!browser) throw new Error('The context has no browser.');
  const requests = await createRequestGuard(await browser.newBrowserCDPSession(), {
    host,
    tabs,
    notices,
    onDocumentApproved: provenance.markApproved,
    async reportToCall(tab, request) {
      // A frame, a worker or a popup that has yet to load belongs to no known tab.
      const [call] = [...acting].findLast(([, own]) => !tab || own === tab || own.id === tab.openerId) ?? [];
      if (!call) throw new Error('No call is acting.');
      await call.reportHeld(request);
    },
  });

  function noteActionOnAll(callKey: string): void {
    for (const tab of tabs.list()) states.noteAction(tab, callKey);
  }
  const stopFollowing = takeoverOf(host).onChange(() => noteActionOnAll('a person'));
  context.once('close', stopFollowing);

  return {
    requests,
    openPages: () => [...new Set(tabs.list().flatMap(addressesIn))],

    refuseWhileNavigationHeld(tab: Tab): void {
      const id = requests.heldNavigation(tab);
      if (!id) return;
      throw new WheelhouseError('approval_pending', `Tab ${tab.id} waits for a person to approve the request ${id}.`, {
        next: `Wait with ask_human (action "wait", request_id "${id}"), or work in another tab.`,
        details: { request_id: id },
      });
    },

    /** One call's dealings with policy on one tab. `identity` is the same for each repeat of the call. */
    begin(tab: Tab, call: Call, identity: unknown) {
      let key: string | undefined;
      const callKey = () =>
        (key ??= createHash('sha256')
          .update(JSON.stringify([call.seat, identity]))
          .digest('base64url'));
      let pageState: Promise<string> | undefined;
      let authorized = false;
      let followsApprovedInput: true | undefined;

      return {
        async authorize(intent: Intent): Promise<void> {
          // Read once, before the call's own input: all its approvals are for the page as the call found it.
          await call.authorize({ ...intent, followsApprovedInput }, () => (pageState ??= states.read(tab, callKey())));
          authorized ||= !intent.incidentalRead;
          if (!intent.rawAccessTo) return;
          acting.set(call, tab);
          // A script is noted by its input, on its own tab.
          if (intent.action !== 'browser_evaluate') noteActionOnAll(callKey());
        },

        /** Policy fails closed: a command that has passed no check cannot send input. */
        beforeInput(): void {
          if (!authorized) throw new Error('The command sent input before it was authorized.');
          if (call.approved) followsApprovedInput = true;
          states.noteAction(tab, callKey());
          acting.set(call, tab);
        },

        end: () => void acting.delete(call),
      };
    },
  };
}
