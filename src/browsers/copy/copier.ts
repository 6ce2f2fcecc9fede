import { randomUUID } from 'node:crypto';
import type { Caller } from '../../accounts/caller.ts';
import { counted } from '../../base/counted.ts';
import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import type { Logger } from '../../base/logger.ts';
import { repeat } from '../../base/repeat.ts';
import { untilAborted } from '../../base/waiting.ts';
import type { Rules } from '../../guard/rules.ts';
import type { Journal } from '../../journal/journal.ts';
import type { Copied } from '../../protocol/api/browsers.ts';
import { endTransfer } from '../../protocol/commands/copy.ts';
import type { LaunchOptions } from '../../protocol/launch.ts';
import type { Browser, Browsers } from '../browser.ts';
import type { Cause } from '../lifecycle.ts';
import type { BrowserRecords } from '../records.ts';
import type { Registry } from '../registry.ts';
import type { Usage } from '../usage.ts';
import { requireStillRecording } from '../videos/always.ts';
import { type SendToWorker, transferLogins } from './transfer.ts';

interface CopierDeps {
  logger: Logger;
  journal: Journal;
  rules: Rules;
  records: BrowserRecords;
  registry: Registry;
  usage: Usage;
  closing: AbortSignal;
  send: Browsers['send'];
  wake: Browsers['wake'];
  /** Starts a browser that `wake` would refuse, and gives its worker the rules that are stored now. */
  startUnfinished(browserId: string, caller: Caller): Promise<void>;
  remove(browserId: string, cause: Cause): Promise<void>;
}

export interface CopyRequest {
  name?: string;
  /** By default, only a copy with a name is kept. */
  persistent?: boolean;
  /** Laid over the original's. */
  options: LaunchOptions;
  sites?: string[];
}

const LEASE_MS = 30_000;
const STEP_TIMEOUT_MS = 120_000;
// An original that was taken over could send parts for ever.
const COPY_TIMEOUT_MS = 30 * 60_000;

const tookTooLong = () =>
  new WheelhouseError('timeout', `The copy did not end within ${COPY_TIMEOUT_MS / 60_000} minutes.`, {
    next: 'Copy only the sites that you need.',
  });

/** Whatever stopped a copy, its outcome is known: there is none. */
function withoutCopy(thrown: unknown): WheelhouseError {
  const error = toWheelhouseError(thrown);
  const { code, message, next, details, cause } = error;
  if (code !== 'outcome_unknown') {
    return new WheelhouseError(code, `${message} No copy was made.`, { next, details, cause });
  }
  const stopped = 'The call or one of the two browsers ended midway. No copy was made.';
  return new WheelhouseError('failed_precondition', stopped, { next: 'Try again.', cause: error });
}

/**
 * Copies a browser's logins into a new one.
 *
 * 1. The new record holds a lease, `copyingUntil`. While that is set, nobody can use the browser.
 * 2. It gets the original's own rules, starts within the quotas as any browser does, and is filled.
 * 3. Then the lease is cleared. A failure removes the browser; if the hub dies, the lease lapses and the reconcile
 *    loop removes it.
 */
export function createCopier(deps: CopierDeps) {
  const { logger, journal, rules, records, registry, usage, closing } = deps;
  const underWay = new Set<Promise<unknown>>();

  async function record(caller: Caller, original: Browser, copy: Browser, copied: Copied, sites?: string[]) {
    const contents = `${counted(copied.cookies, 'cookie')} and the storage of ${counted(copied.origins, 'origin')}`;
    const details = { original_id: original.id, copy_id: copy.id, sites, ...copied };
    const entry = { kind: 'browser', action: 'browser.copied', caller, details } as const;
    await journal.record({ ...entry, browserId: original.id, summary: `Copied ${contents} to ${copy.name}` });
    const summary = [`Copied ${contents} from ${original.name}.`, ...copied.warnings].join(' ');
    await journal.record({ ...entry, browserId: copy.id, summary });
  }

  async function fill(caller: Caller, original: Browser, copy: Browser, signal: AbortSignal, sites?: string[]) {
    const id = randomUUID();
    const endsAt = Date.now() + COPY_TIMEOUT_MS;
    const to =
      (browserId: string): SendToWorker =>
      (command, params) =>
        Date.now() > endsAt
          ? Promise.reject(tookTooLong())
          : deps.send(browserId, command, params, { wake: false, signal, deadline: Date.now() + STEP_TIMEOUT_MS });
    const stopRenewing = repeat(LEASE_MS / 3, logger, 'renew the lease of a copy', () =>
      records.update(copy.id, { copying_until: Date.now() + LEASE_MS }),
    );
    try {
      await rules.copy(original, copy.id);
      const startCopy = () => untilAborted(deps.startUnfinished(copy.id, caller), signal).then(() => to(copy.id));
      return await transferLogins(id, sites, { original: to(original.id), startCopy });
    } finally {
      deps.send(original.id, endTransfer, { id }, { wake: false }).catch(() => {});
      await stopRenewing();
    }
  }

  async function complete(caller: Caller, original: Browser, copy: Browser, signal: AbortSignal, sites?: string[]) {
    try {
      const filling = () => usage.during(copy.id, () => fill(caller, original, copy, signal, sites));
      const copied = await usage.during(original.id, filling);
      if (original.allowedAddresses.length > 0) {
        copied.warnings.push(
          'The addresses that an admin allowed for the original alone are not allowed for the copy.',
        );
      }
      signal.throwIfAborted();
      await records.update(copy.id, { copying_until: null });
      await record(caller, original, copy, copied, sites);
      return copied;
    } catch (thrown) {
      const error = withoutCopy(thrown);
      await deps
        .remove(copy.id, { caller, reason: error.message })
        .catch((failure) => logger.warn({ err: failure, browser_id: copy.id }, 'A failed copy was not removed'));
      throw error;
    }
  }

  return {
    /** Resolves once the copy has a record. It can be used when `finished` has resolved. */
    async copy(caller: Caller, original: Browser, request: CopyRequest, signal: AbortSignal) {
      if (original.ownerId !== caller.account.id) {
        // A copy would outlast a share, and open the logins to another account's tokens, under that account's rules.
        throw new WheelhouseError('permission_denied', `Only its owner can copy the browser ${original.name}.`, {
          next: 'Ask its owner to make a copy and share that.',
        });
      }
      const { sites, name = `${[...original.name].slice(0, 50).join('')}-copy-${newId('').slice(-5)}` } = request;
      const persistent = request.persistent ?? request.name !== undefined;
      const wanted = { name, persistent, options: { ...original.options, ...request.options } };
      requireStillRecording(caller, original.options, wanted.options);
      await registry.checkNew(caller, wanted);
      // Before the copy starts, which could otherwise take the last place in the quota.
      await untilAborted(deps.wake(original.id, caller), signal);

      const browser = await registry.create(caller, { ...wanted, copyingUntil: Date.now() + LEASE_MS });
      const finished = complete(caller, original, browser, AbortSignal.any([signal, closing]), sites);
      const settled: Promise<unknown> = finished.catch(() => {}).finally(() => underWay.delete(settled));
      underWay.add(settled);
      return { browser, finished };
    },

    /** Resolves when the copies under way have ended, or have been removed. */
    idle: () => Promise.all(underWay),
  };
}
