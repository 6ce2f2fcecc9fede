import { createHmac } from 'node:crypto';
import { EventEmitter, once, setMaxListeners } from 'node:events';
import { type Caller, shownNameOf } from '../accounts/caller.ts';
import { loadKeys } from '../accounts/keys.ts';
import { WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import type { Logger } from '../base/logger.ts';
import { repeat } from '../base/repeat.ts';
import { seal, unseal } from '../base/seal.ts';
import { shorten } from '../base/text.ts';
import { withTimeout } from '../base/waiting.ts';
import type { Settings } from '../config/settings.ts';
import type { Journal } from '../journal/journal.ts';
import type { Intent } from '../protocol/intent.ts';
import type { Store } from '../store/store.ts';
import type { Notifier } from './notifier.ts';
import { createRequestRecords, HELD_REQUEST, type HumanRequestRecord, intentOf } from './request-records.ts';

interface RequestsDeps {
  settings: Settings;
  logger: Logger;
  publicUrl: string;
  store: Store;
  journal: Journal;
  notifier: Notifier;
}

export interface NewRequest {
  /** A new one unless given. */
  id?: string;
  kind: HumanRequestRecord['kind'];
  caller: Pick<Caller, 'kind' | 'account' | 'credential' | 'displayName'>;
  summary: string;
  callKey: string;
  targetKey?: string;
  browserId?: string;
  private?: boolean;
  tool?: string;
  shownArguments?: Record<string, unknown>;
  intent?: Intent;
}

type ClosedState = 'approved' | 'denied' | 'cancelled' | 'expired';

interface Resolution {
  by?: Pick<Caller, 'kind' | 'account' | 'credential'>;
  note?: string;
  result?: string;
}

/** How long a repeat of a call counts as a retry of it, and so gets the same answer. */
export const RETRY_WINDOW_MS = 5 * 60_000;

/** The credential of a request that no call made. Any of the account's agents may wait on it. */
export const ANY_CREDENTIAL = 'any';

/** Only its maker may wait on, watch or cancel a request. */
export function isOwnRequest(request: HumanRequestRecord, caller: Caller): boolean {
  const isUnclaimed =
    request.credential_id === ANY_CREDENTIAL && (caller.browserId ?? request.browser_id) === request.browser_id;
  return request.account_id === caller.account.id && (isUnclaimed || request.credential_id === caller.credential.id);
}

// An agent in a loop must not bury a person in requests.
const MAX_PENDING_PER_ACCOUNT = 50;
// A decision made through this hub wakes its waiters at once. One made through another replica is polled for.
const POLL_MS = 500;
const SWEEP_MS = 5000;

const OPENED_PHRASES = { approval: 'needs an approval', question: 'has a question', handoff: 'asks for a person' };

function describeOutcome({ kind, state: before }: HumanRequestRecord, state: ClosedState): string {
  if (state === 'approved' && kind === 'handoff') return 'Finished';
  if (state === 'expired' && before === 'approved') return 'Approved, never used';
  return state.replace(/^./, (first) => first.toUpperCase());
}

/** With keys in order, so that the same arguments hash the same however a client orders them. */
const canonicalJson = (value: unknown) =>
  JSON.stringify(value, (_, inner) =>
    typeof inner === 'object' && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );

export type Requests = ReturnType<typeof createRequests>;

/** Handoffs, questions and approvals: everything for which a call waits on a person. */
export function createRequests({ settings, logger, publicUrl, store, journal, notifier }: RequestsDeps) {
  const records = createRequestRecords(store);
  const { request_lifetime: lifetime, journal_retention: retention } = settings.limits;
  const keyFor = (purpose: string) => createHmac('sha256', loadKeys(settings).secrets).update(purpose).digest();
  const contentKey = keyFor('request content');
  // An HMAC, because arguments may hold a password, which could be guessed from a plain hash.
  const hashKey = keyFor('requests');
  const changes = new EventEmitter().setMaxListeners(0);
  const mutex = createKeyedMutex(store.replicas.exclusively);
  const urlOf = (id: string) => `${publicUrl}/requests/${id}`;

  async function record(
    request: HumanRequestRecord,
    event: string,
    summary: string,
    by: Resolution['by'],
  ): Promise<void> {
    const { id, kind, account_id, note, tool } = request;
    const sent_from = tool === HELD_REQUEST ? (intentOf(request)?.pageUrl ?? null) : undefined;
    await journal.record({
      kind: 'request',
      action: `request.${event}`,
      summary,
      caller: by,
      browserId: request.browser_id ?? undefined,
      details: { request_id: id, request_kind: kind, owner_id: account_id, note, sent_from },
    });
    changes.emit(request.id);
  }

  async function close(request: HumanRequestRecord, state: ClosedState, resolution: Resolution = {}) {
    const now = Date.now();
    const closed = await records.change(request.id, request.state, {
      state,
      decided_at: request.decided_at ?? now,
      decided_by: resolution.by?.account.name ?? request.decided_by,
      note: resolution.note || request.note,
      result: resolution.result ?? null,
      // The lifetime restarts on approval, so that a late approval can still be used.
      expires_at: state === 'approved' ? now + lifetime : request.expires_at,
    });
    if (closed) await record(closed, state, `${describeOutcome(request, state)}: ${request.summary}`, resolution.by);
    return closed;
  }

  /** Returns the request in its current state. */
  async function expireIfDue(request: HumanRequestRecord): Promise<HumanRequestRecord> {
    const canExpire = request.state === 'pending' || (request.state === 'approved' && request.kind === 'approval');
    if (!canExpire || request.expires_at > Date.now()) return request;
    return (await close(request, 'expired')) ?? (await records.get(request.id)) ?? request;
  }

  async function get(id: string): Promise<HumanRequestRecord | undefined> {
    const request = await records.get(id);
    return request && expireIfDue(request);
  }

  const ofCall = async (callKey: string) => Promise.all((await records.ofCall(callKey)).map(expireIfDue));

  /** Undefined when the same request is already pending. */
  async function add(wanted: NewRequest): Promise<HumanRequestRecord | undefined> {
    const { caller, kind, callKey, targetKey = '' } = wanted;
    if ((await records.countPending(caller.account.id)) >= MAX_PENDING_PER_ACCOUNT) {
      throw new WheelhouseError(
        'resource_exhausted',
        `${MAX_PENDING_PER_ACCOUNT} requests are already waiting for a person.`,
        {
          next: 'Wait for them, or cancel some with ask_human (action "cancel").',
          details: { limit: 'pending requests', max: MAX_PENDING_PER_ACCOUNT },
        },
      );
    }
    const now = Date.now();
    const id = wanted.id ?? newId('req');
    const { content, ...intent } = wanted.intent ?? {};
    return records.insert({
      id,
      kind,
      state: 'pending',
      summary: shorten(wanted.summary, 2000),
      private: Number(wanted.private ?? false),
      account_id: caller.account.id,
      account_name: caller.account.name,
      credential_id: caller.credential.id,
      credential_name: caller.kind === 'person' ? shownNameOf(caller) : caller.credential.name,
      browser_id: wanted.browserId ?? null,
      tool: wanted.tool ?? null,
      arguments: JSON.stringify(wanted.shownArguments ?? {}),
      intent: wanted.intent ? JSON.stringify(intent) : null,
      sealed_content: content ? seal(contentKey, id, content) : null,
      call_key: callKey,
      target_key: targetKey,
      pending_key: `${callKey}:${targetKey}`,
      created_at: now,
      expires_at: now + lifetime,
      decided_at: null,
      decided_by: null,
      note: null,
      used_at: null,
      result: null,
    });
  }

  async function open(wanted: NewRequest): Promise<HumanRequestRecord> {
    const { caller, kind, callKey, targetKey = '' } = wanted;
    // Locked, or concurrent requests would all pass the limit before any is stored.
    const request = await mutex.run(`requests/${caller.account.id}`, () => add(wanted));
    if (!request)
      return (await ofCall(callKey)).find((duplicate) => duplicate.target_key === targetKey) ?? open(wanted);

    const { id, summary, browser_id, expires_at } = request;
    const person = caller.kind === 'person' && caller.account.name;
    await record(request, 'opened', `${person || 'An agent'} ${OPENED_PHRASES[kind]}: ${summary}`, caller);
    await notifier.send({
      event: 'request.opened',
      text: `${person || `An agent of ${caller.account.name}`} ${OPENED_PHRASES[kind]}: ${summary}`,
      url: urlOf(id),
      data: { id, kind, summary, account: caller.account.name, browser_id, expires_at },
    });
    return request;
  }

  /** Resolves with the request once `isDone`, or as it stands at `until`. Undefined if it has gone with its browser. */
  async function waitFor(
    id: string,
    until: number,
    signal: AbortSignal,
    isDone: (request: HumanRequestRecord) => boolean,
  ) {
    for (;;) {
      const request = await get(id);
      const leftMs = until - Date.now();
      if (!request || isDone(request) || leftMs <= 0) return request;
      const nextPoll = withTimeout(signal, Math.min(leftMs, POLL_MS));
      await once(changes, id, { signal: nextPoll }).catch(() => signal.throwIfAborted());
    }
  }

  async function sweep(): Promise<void> {
    for (const request of await records.overdue()) await expireIfDue(request);
    await records.forgetResults(Date.now() - RETRY_WINDOW_MS);
    if (retention > 0) await records.deleteOlderThan(Date.now() - retention);
  }

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const stopSweeping = repeat(SWEEP_MS, logger, 'expire requests', sweep);

  return {
    records,
    get,
    ofCall,
    open,
    close,
    waitFor,
    urlOf,
    contentOf({ id, sealed_content: sealed }: HumanRequestRecord): string | null {
      try {
        return sealed && unseal(contentKey, id, sealed);
      } catch {
        return "This cannot be shown: the hub's key has changed since the agent asked.";
      }
    },
    keyOf: (...parts: unknown[]) => createHmac('sha256', hashKey).update(canonicalJson(parts)).digest('base64url'),
    /** Aborts when the hub shuts down, for a wait that belongs to no call. */
    stopping: stopping.signal,
    stop() {
      stopping.abort();
      return stopSweeping();
    },
  };
}
