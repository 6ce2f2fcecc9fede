import { setMaxListeners } from 'node:events';
import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { listTools } from '../account-tools.ts';
import type { Registry } from '../registry.ts';
import type { Services } from '../services.ts';
import type { RegisteredTool } from '../tool.ts';
import { startCallClock } from './call-clock.ts';
import { createPipeline } from './pipeline.ts';
import type { CallResult, Invocation } from './record.ts';
import { MAX_IMAGE_BYTES } from './reply-cap.ts';
import { keepTakeoverSummaries } from './takeover-summaries.ts';

export interface Invoker {
  registry: Registry;
  /** The tools that the caller may call, in these toolsets or else in all. */
  listTools(caller: Caller, toolsets?: readonly string[]): Promise<RegisteredTool[]>;
  /**
   * `signal` aborts when the client cancels or goes away. `onPending` gets the address of each request that the call
   * waits for a person to decide. Never rejects.
   */
  invoke(
    invocation: Invocation & { signal: AbortSignal; onPending?(url: string, id: string): void },
  ): Promise<CallResult>;
  /** Refuses new calls, lets those under way finish for a moment, and ends the rest. */
  drain(): Promise<void>;
}

const DRAIN_MS = 5000;

const cancelled = () => new WheelhouseError('outcome_unknown', 'The caller cancelled the call, or went away.');

const shuttingDown = () =>
  new WheelhouseError('unavailable', 'The hub is shutting down.', { next: 'Try again shortly.' });

const shutDownMeanwhile = () =>
  new WheelhouseError('outcome_unknown', 'The hub shut down during the call.', {
    next: 'When it is back, check what happened before you repeat the call.',
  });

/** The entry point for every tool call, on any transport. It handles timeouts, cancellation and shutdown. */
export function createInvoker(services: Services, registry: Registry): Invoker {
  const handle = createPipeline(services, registry, services.backlog);
  keepTakeoverSummaries(services);
  const underWay = new Map<AbortController, Promise<unknown>>();
  let draining = false;

  /** Tells `onPending` of each request once, unless it has been decided already. */
  function pendingRequestsTo(onPending: (url: string, id: string) => void) {
    const seen = new Set<string>();
    return (id: string) => {
      if (seen.has(id)) return;
      seen.add(id);
      services.requests.get(id).then(
        (request) => request?.state === 'pending' && onPending(services.requests.urlOf(id), id),
        // The call meets the same fault of the store, and reports it.
        () => undefined,
      );
    };
  }

  return {
    registry,
    listTools: (caller, toolsets) => listTools(caller, toolsets, registry, services),

    async invoke({ signal, onPending, ...invocation }) {
      if (draining) return { error: shuttingDown() };
      const controller = new AbortController();
      setMaxListeners(0, controller.signal);
      const cancel = () => controller.abort(cancelled());
      signal.addEventListener('abort', cancel);
      if (signal.aborted) cancel();
      const credential = services.accounts.watch(invocation.caller);
      credential.signal.addEventListener('abort', () => controller.abort(credential.signal.reason));

      return new Promise((answer) => {
        const clock = startCallClock(controller, services.settings.limits.call_timeout, (error) => {
          // The connection closes with this answer, which is no cancellation.
          signal.removeEventListener('abort', cancel);
          answer({ error });
        });
        const onHumanRequest = onPending && pendingRequestsTo(onPending);
        const outcome = handle(invocation, { controller, clock, imageBytes: MAX_IMAGE_BYTES, onHumanRequest }).finally(
          () => {
            underWay.delete(controller);
            clock.stop();
            credential.stop();
            signal.removeEventListener('abort', cancel);
          },
        );
        underWay.set(controller, outcome);
        void outcome.then(answer);
      });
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
