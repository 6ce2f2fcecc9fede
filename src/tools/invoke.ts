import { setMaxListeners } from 'node:events';
import { WheelhouseError } from '../base/errors.ts';
import { createPipeline, type Invocation, type Outcome } from './pipeline.ts';
import type { Services } from './services.ts';
import type { Tool } from './tool.ts';

export interface Invoker {
  catalogue: readonly Tool[];
  /** `signal` aborts when the client cancels or goes away. Never rejects. */
  invoke(invocation: Invocation & { signal: AbortSignal }): Promise<Outcome>;
  /** Refuses new calls, lets those under way finish for a moment, and ends the rest. */
  drain(): Promise<void>;
}

// The worker's and the link's own deadlines come first, since they can say more.
const DEADLINE_MARGIN_MS = 250;
const DRAIN_MS = 5000;

const cancelled = () => new WheelhouseError('outcome_unknown', 'The caller cancelled the call, or went away.');

const shuttingDown = () =>
  new WheelhouseError('unavailable', 'The hub is shutting down.', { next: 'Try again shortly.' });

const shutDownMeanwhile = () =>
  new WheelhouseError('outcome_unknown', 'The hub shut down during the call.', {
    next: 'When it is back, check what happened before you repeat the call.',
  });

const timedOut = (ms: number) =>
  new WheelhouseError('timeout', `The call did not end within limits.call_timeout (${ms / 1000} s).`, {
    next: 'Check what happened before you repeat it.',
    details: { limit: 'limits.call_timeout' },
  });

/** The one way in for every tool call, whatever its transport. It sees to everything that can end a call early. */
export function createInvoker(services: Services, catalogue: readonly Tool[]): Invoker {
  const timeoutMs = services.settings.limits.call_timeout;
  const pass = createPipeline(services, catalogue);
  const underWay = new Map<AbortController, Promise<unknown>>();
  let draining = false;

  return {
    catalogue,

    async invoke({ signal, ...invocation }) {
      if (draining) return { error: shuttingDown() };
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      const cancel = () => controller.abort(cancelled());
      signal.addEventListener('abort', cancel);
      if (signal.aborted) cancel();
      const credential = services.accounts.watch(invocation.caller);
      credential.signal.addEventListener('abort', () => controller.abort(credential.signal.reason));
      const timer = setTimeout(() => controller.abort(timedOut(timeoutMs)), timeoutMs);

      const outcome = pass(invocation, { controller, deadline: Date.now() + timeoutMs - DEADLINE_MARGIN_MS });
      underWay.set(controller, outcome);
      try {
        return await outcome;
      } finally {
        underWay.delete(controller);
        clearTimeout(timer);
        credential.stop();
        signal.removeEventListener('abort', cancel);
      }
    },

    async drain() {
      draining = true;
      const timer = setTimeout(() => {
        for (const controller of underWay.keys()) controller.abort(shutDownMeanwhile());
      }, DRAIN_MS);
      await Promise.all(underWay.values());
      clearTimeout(timer);
    },
  };
}
