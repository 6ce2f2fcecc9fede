import { createHash } from 'node:crypto';
import type { BrowserContext } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { createListeners } from '../../base/listeners.ts';
import { shorten } from '../../base/text.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { Call, WorkerHost } from '../call.ts';
import { onEachContext } from '../session/each-context.ts';
import type { Notices } from '../session/notices.ts';
import { pageOf } from '../session/request-page.ts';
import { type Tab, urlOf } from '../session/tab.ts';
import type { Tabs } from '../session/tabs.ts';
import type { PageViews } from '../view/page-view.ts';
import { createApprovalStates } from './approval-state.ts';
import { createRequestGuard } from './request-guard.ts';
import { collectSentRequests, type SentRequests } from './sent-requests.ts';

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

/** The worker's side of policy: it refuses unauthorized input, tracks page state for approvals, and applies the rules on requests. */
export async function createGuard({ context, host, tabs, views, notices, provenance }: Deps) {
  const states = createApprovalStates(views);
  /** The calls that have acted and not yet ended, oldest first. */
  const acting = new Map<Call, { tab: Tab; sent: SentRequests }>();
  const inputListeners = createListeners<void>();
  const approvalHooks: (() => Promise<unknown>)[] = [];
  const prepareForApproval = () => Promise.all(approvalHooks.map((hook) => hook()));
  const readListeners = createListeners<Tab>();
  const authorizedListeners: ((tab: Tab, intent: Intent) => Promise<void>)[] = [];

  /** The call that a tab's request is attributed to. A frame, a worker or a popup that has yet to load has no known tab. */
  const actingOn = (tab: Tab | undefined) =>
    [...acting].findLast(([, own]) => !tab || own.tab === tab || own.tab.id === tab.openerId) ?? [];

  onEachContext(tabs, (each) =>
    each.on('request', (request) => {
      if (acting.size === 0) return;
      const page = pageOf(request);
      const [, own] = actingOn(page && tabs.of(page));
      own?.sent.add(request);
    }),
  );

  const browser = context.browser();
  if (!browser) throw new Error('The context has no browser.');
  const requests = await createRequestGuard(await browser.newBrowserCDPSession(), {
    host,
    tabs,
    notices,
    onDocumentApproved: provenance.markApproved,
    async reportToCall(tab, request) {
      const [call] = actingOn(tab);
      void prepareForApproval();
      if (!call) throw new Error('No call is acting.');
      await call.reportHeld(request);
    },
  });

  function noteActionOnAll(callKey: string): void {
    for (const tab of tabs.list()) states.noteAction(tab, callKey);
  }
  const stopFollowing = host.takeover.onChange(() => noteActionOnAll('a person'));
  context.once('close', stopFollowing);

  return {
    requests,
    /** Calls `listener` just before any call sends input. */
    onInput: inputListeners.add,
    /** Runs `hook`, which must not reject, when a person is about to be asked for an approval. */
    beforeApproval: (hook: () => Promise<unknown>) => void approvalHooks.push(hook),
    /** Calls `listener` when an agent's call on a tab ends without having sent any. */
    onRead: readListeners.add,
    /** Calls `listener` when policy has allowed a step. The step waits for it. */
    onAuthorized: (listener: (typeof authorizedListeners)[number]) => void authorizedListeners.push(listener),
    /** Voids the approvals for a tab's page, after an action that was no call's. */
    noteAction: states.noteAction,
    openPages: () => [...new Set(tabs.list().flatMap(addressesIn))],

    refuseWhileNavigationHeld(tab: Tab): void {
      const id = requests.heldNavigation(tab);
      if (!id) return;
      throw new WheelhouseError('approval_pending', `Tab ${tab.id} waits for a person to approve the request ${id}.`, {
        next: `Wait with ask_human (action "wait", request_id "${id}"), or work in another tab.`,
        details: { request_id: id },
      });
    },

    /** Checks one call on one tab against policy. `identity` is the same for each repeat of the call. */
    begin(tab: Tab, call: Call, identity: unknown) {
      let key: string | undefined;
      const callKey = () =>
        (key ??= createHash('sha256')
          .update(JSON.stringify([call.seat, identity]))
          .digest('base64url'));
      let pageState: Promise<string> | undefined;
      let authorized = false;
      let followsApprovedInput: true | undefined;

      function markActing(): void {
        if (!acting.has(call)) acting.set(call, { tab, sent: collectSentRequests(host.masker) });
        inputListeners.emit();
      }

      return {
        async authorize(intent: Intent): Promise<void> {
          await host.policy.requireApplied();
          // Read once, before the call's own input: all its approvals are for the page as the call found it.
          await call.authorize(
            { ...intent, followsApprovedInput },
            () => (pageState ??= prepareForApproval().then(() => states.read(tab, callKey()))),
          );
          authorized ||= !intent.incidentalRead;
          for (const listener of authorizedListeners) await listener(tab, intent);
          if (!intent.rawAccessTo) return;
          markActing();
          // A script is noted by its input, on its own tab.
          if (intent.action !== 'browser_evaluate') noteActionOnAll(callKey());
        },

        /** Policy fails closed: a command that has passed no check cannot send input. */
        beforeInput(): void {
          if (!authorized) throw new Error('The command sent input before it was authorized.');
          if (call.approved) followsApprovedInput = true;
          states.noteAction(tab, callKey());
          markActing();
        },

        end(): void {
          const sent = acting.get(call)?.sent.list();
          acting.delete(call);
          if (sent?.length) call.reportSent(sent);
          if (!sent && call.seat) readListeners.emit(tab);
        },
      };
    },
  };
}
