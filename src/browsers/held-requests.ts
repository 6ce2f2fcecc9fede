import type { Caller } from '../accounts/caller.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import type { Logger } from '../base/logger.ts';
import { HELD_REQUEST, type HumanRequestRecord } from '../guard/request-records.ts';
import { ANY_CREDENTIAL, type Requests } from '../guard/requests.ts';
import type { Journal } from '../journal/journal.ts';
import type { JournalEntry } from '../protocol/api/journal.ts';
import {
  heldRequestsListed,
  listHeldRequests,
  releaseHeldRequest,
  requestForbidden,
  requestHeld,
} from '../protocol/commands/guard.ts';
import type { HeldRequest } from '../protocol/held-request.ts';
import { intentSchema } from '../protocol/intent.ts';
import { describeRule } from '../protocol/rule-label.ts';
import type { Browsers } from './browser.ts';

interface Deps {
  browsers: Browsers;
  requests: Requests;
  journal: Journal;
  logger: Logger;
  people: { get(id: string): Promise<Caller['account']> };
}

/** The call during which a request was held. */
interface Cause {
  caller: Pick<Caller, 'kind' | 'account' | 'credential'>;
  callKey: string;
}

export type HeldRequests = ReturnType<typeof createHeldRequests>;

/**
 * The hub's half of rules on requests. The worker keeps each request paused; this keeps its approval in step.
 *
 * 1. The worker reports a held request, during a call if one caused it and always as an event. An approval is opened.
 * 2. Whichever replica closes that approval delivers the decision to the worker, which sends the request at most once.
 * 3. The worker lists what it still holds every few seconds. That makes good a delivery that a restart cut off,
 *    withdraws the approvals of requests that are gone, and keeps the browser awake.
 */
export function createHeldRequests({ browsers, requests, journal, logger, people }: Deps) {
  const mutex = createKeyedMutex();

  const release = (browserId: string, id: string, send: boolean) =>
    browsers.send(browserId, releaseHeldRequest, { id, send }, { wake: false });

  async function ownerAsCause(browserId: string, id: string): Promise<Cause> {
    const account = await people.get((await browsers.get(browserId))?.ownerId ?? '');
    return { caller: { kind: 'agent', account, credential: { id: ANY_CREDENTIAL, name: 'A page' } }, callKey: id };
  }

  function open(
    browserId: string,
    { id, method, url, body, pageUrl, rule }: HeldRequest,
    cause?: Cause,
  ): Promise<void> {
    return mutex.run(id, async () => {
      if (await requests.records.get(id)) return;
      const { caller, callKey } = cause ?? (await ownerAsCause(browserId, id));
      const intent = intentSchema.parse({ sentence: `Send ${method} ${url}`, url, pageUrl, content: body, rule });
      const wanted = { id, caller, callKey, browserId, intent, summary: intent.sentence };
      await requests.open({ kind: 'approval', ...wanted, tool: HELD_REQUEST, targetKey: id });
    });
  }

  /** Sends the approval's decision to the worker, and returns the approval's state afterwards. */
  function deliver(browserId: string, id: string): Promise<HumanRequestRecord | undefined> {
    return mutex.run(id, async () => {
      const found = await requests.get(id);
      const request = found?.browser_id === browserId && found.tool === HELD_REQUEST ? found : undefined;
      if (request?.state === 'pending' || request?.state === 'used') return request;
      if (request?.state !== 'approved') {
        // A browser that is not running holds nothing.
        await release(browserId, id, false).catch(() => undefined);
        return request;
      }
      const { sent } = await release(browserId, id, true);
      const changed = sent
        ? await requests.records.change(id, 'approved', { state: 'used', used_at: Date.now() })
        : await requests.close(request, 'cancelled');
      return changed ?? requests.get(id);
    });
  }

  /** Asks the worker anew, because an event's list may be older than an approval that was just opened. */
  async function withdrawAbandoned(browserId: string): Promise<void> {
    const waiting = await requests.records.pendingHeldRequests(browserId);
    if (waiting.length === 0) return;
    const held = await browsers.send(browserId, listHeldRequests, {}, { wake: false }).catch((): string[] => []);
    for (const request of waiting) if (!held.includes(request.id)) await requests.close(request, 'cancelled');
  }

  async function onEntry({ kind, action, browser_id: browserId, details }: JournalEntry): Promise<void> {
    if (!browserId) return;
    if (kind === 'browser') return withdrawAbandoned(browserId);
    if (kind !== 'request' || action === 'request.opened') return;
    const request = await requests.records.get(String(details.request_id));
    if (request?.tool === HELD_REQUEST) await deliver(browserId, request.id);
  }

  const warn = (error: unknown) => logger.warn({ err: error }, 'A held request could not be brought up to date');

  browsers.onEvent(requestHeld, (held, { browserId }) => open(browserId, held));
  browsers.onEvent(heldRequestsListed, async (ids, { browserId }) => {
    if (ids.length > 0) browsers.touch(browserId);
    // Not awaited: events are handled in turn, and these wait for the worker.
    Promise.all([withdrawAbandoned(browserId), ...ids.map((id) => deliver(browserId, id))]).catch(warn);
  });
  browsers.onEvent(requestForbidden, async ({ method, url, rule }, { browserId, key }) => {
    const summary = `${describeRule(rule)} stopped ${method} ${url}`;
    const entry = { action: 'request.forbidden', summary, outcome: 'permission_denied', browserId, eventKey: key };
    await journal.record({ kind: 'blocked', ...entry, details: { url, policy_rule: rule } });
  });

  return { open, deliver, stop: journal.follow((entry) => void onEntry(entry).catch(warn)) };
}
