import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { noSuchRequest } from '../../guard/request-errors.ts';
import { type HumanRequestRecord, intentOf } from '../../guard/request-records.ts';
import { decideRequest, getRequest, listRequests, type RequestView } from '../../protocol/api/requests.ts';
import { maskAddressesIn } from '../../protocol/mask-addresses.ts';
import type { Services } from '../../tools/services.ts';
import { type Route, route } from '../route.ts';

const ENTRY_WITHIN_MS = 60_000;

export function requestRoutes({ requests, browsers, journal, accounts }: Services): Route[] {
  async function openingEntryId(request: HumanRequestRecord): Promise<number | null> {
    const { id, state, browser_id, created_at } = request;
    if (state !== 'pending' || !browser_id || !intentOf(request)?.url) return null;
    const filter = { browser_id, action: 'request.opened', since: created_at, until: created_at + ENTRY_WITHIN_MS };
    const { items } = await journal.list(filter, { limit: 100 });
    return items.find(({ details }) => details.request_id === id)?.id ?? null;
  }

  /** Undefined if the person may not see it. Whoever may drive a browser may decide about it. */
  async function viewOf(caller: Caller, request: HumanRequestRecord): Promise<RequestView | undefined> {
    const { id: accountId, role } = caller.account;
    const found = request.browser_id ? await browsers.find(caller, request.browser_id) : undefined;
    if (request.browser_id ? !found : role !== 'admin' && request.account_id !== accountId) return undefined;
    const { id, kind, state, summary, browser_id, tool, account_name, credential_name, note } = request;
    const { created_at, expires_at, decided_at, decided_by } = request;
    const mayDecide = role !== 'viewer' && found?.access !== 'watch';
    const view = {
      ...{ id, kind, state, summary, browser_id, tool, account_name, credential_name, note },
      ...{ created_at, expires_at, decided_at, decided_by },
      decided_by_display_name: decided_by && (await accounts.people.displayNameOf(decided_by)),
      private: request.private === 1,
      browser_name: found?.browser.name ?? null,
      arguments: JSON.parse(request.arguments),
      intent: intentOf(request),
      content: mayDecide ? requests.contentOf(request) : null,
      entry_id: await openingEntryId(request),
      can_decide: mayDecide,
    };
    return mayDecide ? view : maskAddressesIn(view);
  }

  async function load(caller: Caller, id: string) {
    const request = await requests.get(id);
    const view = request && (await viewOf(caller, request));
    if (!view) throw noSuchRequest(id);
    return { request, view };
  }

  return [
    route(listRequests, async ({ caller, query }) => {
      const visibleTo = caller.account.role === 'admin' ? undefined : caller.account.id;
      const filter = { visibleTo, browserId: query.browser_id, pendingOnly: query.state === 'pending' };
      const page = await requests.records.page(filter, query);
      const views = await Promise.all(page.items.map((request) => viewOf(caller, request)));
      return { ...page, items: views.filter((view) => view !== undefined) };
    }),
    route(getRequest, async ({ caller, params }) => (await load(caller, params.id)).view),
    route(decideRequest, async ({ caller, params, body: { decision, note } }) => {
      const { request, view } = await load(caller, params.id);
      if (!view.can_decide) {
        throw new WheelhouseError('permission_denied', 'This browser is shared with you only to watch.', {
          next: 'Ask its owner to decide.',
        });
      }
      const state = decision === 'approve' ? 'approved' : 'denied';
      const closed = request.state === 'pending' && (await requests.close(request, state, { by: caller, note }));
      const { view: now } = await load(caller, params.id);
      if (closed) return now;
      throw new WheelhouseError(
        'failed_precondition',
        `This request is already ${now.state}${now.decided_by ? `, by ${now.decided_by_display_name}` : ''}.`,
        {
          details: { state: now.state },
        },
      );
    }),
  ];
}
