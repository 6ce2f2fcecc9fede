import type { CDPSession } from 'playwright-core';
import { WheelhouseError } from '../base/errors.ts';
import { pause, untilAborted, within } from '../base/waiting.ts';
import { setPolicy } from '../protocol/commands/guard.ts';
import { type Call, type Handler, handle, type WorkerHost } from './call.ts';
import { shrinkHeapWhenIdle } from './idle-memory.ts';
import type { Dispatch } from './link-server.ts';
import type { Processes } from './processes/processes.ts';
import { maskResult } from './secrets/mask-result.ts';

// An error waits no longer than this for cookies to be saved, since the browser may be frozen.
const COOKIE_WAIT_MS = 250;
const LOSS_WAIT_MS = 1000;

function cutOff(): WheelhouseError {
  return new WheelhouseError('outcome_unknown', 'Chromium ended during the call, so it may or may not have acted.', {
    next: 'It restarts by itself with its tabs and logins. Take a snapshot to see where things stand.',
  });
}

function cutOffHarmlessly(): WheelhouseError {
  return new WheelhouseError('unavailable', 'Chromium ended during the call.', {
    next: 'It restarts by itself with its tabs and logins. Try again shortly.',
  });
}

function lostNetwork(): WheelhouseError {
  return new WheelhouseError('outcome_unknown', "Chromium's network process ended during the call.", {
    next: 'Cookies are as they were just before. Take a snapshot to see where things stand.',
  });
}

/** A browser that is only slow is not lost. */
const isLost = (cdp: CDPSession) =>
  Promise.race([cdp.send('Browser.getVersion'), pause(LOSS_WAIT_MS)]).then(
    () => false,
    () => true,
  );

/** False if Chromium could not return its cookies. After `ms`, a slow browser is assumed to have saved them. */
const savedWithin = (saving: Promise<boolean>, ms: number) =>
  within(saving, ms, () => new Error('slow')).catch(() => true);

/** Finds each command's handler: the worker's own, or one of the running Chromium's session. */
export function createDispatch(host: WorkerHost, processes: Processes): Dispatch {
  async function run({ command, run }: Handler, params: unknown, call: Call): Promise<unknown> {
    const result = await run(params, call);
    return command.unmasked ? result : maskResult(host.masker, command.result, result);
  }

  const noteWork = shrinkHeapWhenIdle();
  // These need no running Chromium.
  const ownHandlers = [...processes.handlers, handle(setPolicy, (policy) => host.policy.set(policy).then(() => ({})))];

  return async (name, params, call) => {
    const named = (handler: Handler) => handler.command.name === name;
    const own = ownHandlers.find(named);
    if (own) return run(own, params, call);

    const { session, cookies, cdp, ended } = await processes.chromium(call.signal);
    const handler = session.handlers.find(named);
    if (!handler) throw new Error(`The worker has no command ${name}.`);

    // A lost browser shows as Playwright's own error or as a closed tab, and either can arrive before the exit is seen.
    async function isDueToLoss(error: unknown): Promise<boolean> {
      const suspect = !(error instanceof WheelhouseError) || error.details.error === 'TabClosed';
      return ended.aborted || (suspect && (await isLost(cdp)));
    }

    if (handler.command.leavesPagesAlone) {
      return run(handler, params, call).catch(async (error: unknown) => {
        throw (await isDueToLoss(error)) ? cutOffHarmlessly() : error;
      });
    }
    noteWork();
    try {
      await untilAborted(cookies.recover(), call.signal);
      const restores = cookies.restores();
      const result = await untilAborted(run(handler, params, call), ended);
      // A result waits for its cookies to be saved, so that a login is safe once reported.
      const saved = await untilAborted(
        savedWithin(cookies.save(), Math.max(call.deadline - Date.now(), COOKIE_WAIT_MS)),
        ended,
      );
      await session.saved();
      if (saved && cookies.restores() === restores) return result;
      throw (await isLost(cdp)) ? cutOff() : lostNetwork();
    } catch (error) {
      if (await isDueToLoss(error)) throw cutOff();
      await savedWithin(cookies.save(), COOKIE_WAIT_MS);
      throw error;
    }
  };
}
