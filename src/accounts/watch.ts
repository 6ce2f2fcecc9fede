import { WheelhouseError } from '../base/errors.ts';
import type { Caller } from './caller.ts';

export interface Watch {
  /** Aborts, with a WheelhouseError as its reason, once the credential is invalid or the account's role changes. */
  signal: AbortSignal;
  stop(): void;
}

// The store is asked, because the change may come from the CLI or from another replica.
const CHECK_EVERY_MS = 1000;

type Lookup = (caller: Caller) => Promise<Caller | undefined>;

async function whyInvalid(caller: Caller, current: Lookup): Promise<WheelhouseError | undefined> {
  try {
    const now = await current(caller);
    if (now?.account.role === caller.account.role) return undefined;
    return now
      ? new WheelhouseError('unauthenticated', `The role of ${caller.account.name} has changed.`, {
          next: 'Connect again.',
        })
      : new WheelhouseError(
          'unauthenticated',
          'This credential has been revoked or has expired, or its account is disabled.',
          {
            next: 'Sign in again, or ask for a new token.',
          },
        );
  } catch (cause) {
    return new WheelhouseError('unavailable', 'This credential could not be checked.', {
      next: 'Connect again.',
      details: { outage: 'store' },
      cause,
    });
  }
}

export function watchCaller(caller: Caller, current: Lookup): Watch {
  const controller = new AbortController();
  let stopped = false;
  const timer = setTimeout(async () => {
    const reason = await whyInvalid(caller, current);
    if (stopped) return;
    if (reason) controller.abort(reason);
    else timer.refresh();
  }, CHECK_EVERY_MS).unref();

  return {
    signal: controller.signal,
    stop() {
      stopped = true;
      clearTimeout(timer);
    },
  };
}
