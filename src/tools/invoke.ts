import { setMaxListeners } from 'node:events';
import { type Caller, requireRole } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { untilAborted } from '../base/waiting.ts';
import { parseArguments } from './arguments.ts';
import { safeArguments, type ToolCall } from './call.ts';
import { watchEgress } from './egress-notes.ts';
import { findTool } from './listing.ts';
import { capReply } from './reply-cap.ts';
import type { Services } from './services.ts';
import type { Tool, ToolResult } from './tool.ts';
import { createToolContext } from './tool-context.ts';

interface Invocation {
  caller: Caller;
  name: string;
  args: unknown;
  /** Aborts when the client cancels or goes away. */
  signal: AbortSignal;
}

/** `tool` is absent only when there is none of that name. */
export type Outcome = { tool?: Tool } & ({ result: ToolResult } | { error: WheelhouseError });

export interface Invoker {
  catalogue: readonly Tool[];
  /** Never rejects. */
  invoke(invocation: Invocation): Promise<Outcome>;
  /** Refuses new calls, lets those under way finish for a moment, and ends the rest. */
  drain(): Promise<void>;
}

// The worker's and the link's own deadlines come first, since they can say more.
const DEADLINE_MARGIN_MS = 250;
const DRAIN_MS = 5000;

function requireAccess(tool: Tool, caller: Caller, effect: Tool['effect']): void {
  if (!tool.toolsets.some((set) => caller.toolsets.includes(set))) {
    const [toolset] = tool.toolsets;
    throw new WheelhouseError('permission_denied', `This token may not use ${tool.name}, of the ${toolset} toolset.`, {
      next: `Ask for a token that has it: wheelhouse token create --user ${caller.account.name} --tools ${toolset}`,
      details: { toolset },
    });
  }
  requireRole(caller, tool.leastRole, tool.name);
  if (effect !== 'read') requireRole(caller, 'operator', `This use of ${tool.name}`);
}

function abortReason(signal: AbortSignal): WheelhouseError {
  if (signal.reason instanceof WheelhouseError) return signal.reason;
  return new WheelhouseError('outcome_unknown', 'The caller cancelled the call, or went away.');
}

/** The one way in for every tool call, whatever its transport. */
export function createInvoker(services: Services, catalogue: readonly Tool[]): Invoker {
  const { settings, journal, logger } = services;
  const { call_timeout: timeoutMs, reply_characters: maxCharacters } = settings.limits;
  const underWay = new Map<AbortController, Promise<unknown>>();
  let draining = false;

  async function run(call: ToolCall, nested: boolean): Promise<ToolResult> {
    const { tool, caller, args, controller, deadline } = call;
    const context = createToolContext(call, {
      services,
      async clear(_intent, shown) {
        call.intent = shown;
      },
      async admit() {},
      async invoke(name, stepArgs) {
        const outcome = await pass({ caller, name, args: stepArgs, signal: controller.signal }, { deadline });
        if ('error' in outcome) throw outcome.error;
        return outcome.result;
      },
    });
    void nested;
    const egress = watchEgress(services.egress, (browserId) => browserId === call.browser?.id);
    try {
      if (!tool.resolvesIntent) await context.clear(tool.intent(args));
      return egress.annotate(await untilAborted(tool.run(args, context), controller.signal));
    } catch (error) {
      throw egress.explain(toWheelhouseError(error));
    } finally {
      egress.stop();
    }
  }

  async function writeEntry({ caller, name }: Invocation, call: ToolCall | undefined, outcome: Outcome, ms: number) {
    const error = 'error' in outcome ? outcome.error : undefined;
    if (error?.code === 'internal') logger.error({ err: error.cause ?? error, tool: name }, 'A tool call failed');
    const { sentence, url, target } = call?.intent ?? {};
    await journal.record({
      kind: 'call',
      action: outcome.tool?.name ?? name,
      summary: sentence ?? `Call ${outcome.tool?.name ?? name}`,
      outcome: error?.code ?? ('result' in outcome && outcome.result.failed ? 'failed' : 'ok'),
      caller,
      browserId: call?.browser?.id,
      durationMs: ms,
      // An error's message may quote what was typed, so only its code is kept.
      details: call && {
        effect: call.effect,
        arguments: safeArguments(call),
        url,
        target: target?.name,
        ...call.notes,
      },
    });
  }

  async function pass(invocation: Invocation, outer?: { deadline: number }): Promise<Outcome> {
    const { caller, name, signal } = invocation;
    const startedAt = performance.now();
    const deadline = outer?.deadline ?? Date.now() + timeoutMs - DEADLINE_MARGIN_MS;
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const cancel = () => controller.abort(abortReason(signal));
    signal.addEventListener('abort', cancel, { once: true });
    if (signal.aborted) cancel();

    let tool: Tool | undefined;
    let call: ToolCall | undefined;
    let outcome: Outcome;
    try {
      tool = findTool(catalogue, caller, name);
      let args: Record<string, unknown>;
      try {
        args = parseArguments(tool, invocation.args);
      } catch (error) {
        // Whoever may not call a tool learns that first.
        requireAccess(tool, caller, 'read');
        throw error;
      }
      const effect = tool.effectOf?.(args) ?? tool.effect;
      call = { tool, caller, args, effect, controller, deadline, intent: tool.intent(args), notes: {} };
      requireAccess(tool, caller, effect);
      outcome = { tool, result: capReply(await run(call, outer !== undefined), maxCharacters) };
    } catch (thrown) {
      outcome = { tool, error: toWheelhouseError(thrown).withDetails((call && tool?.subject?.(call.args)) ?? {}) };
    } finally {
      signal.removeEventListener('abort', cancel);
    }
    // The call has happened whether or not this works, so the caller still gets its real outcome.
    await writeEntry(invocation, call, outcome, performance.now() - startedAt).catch((error) =>
      logger.error({ err: error, tool: tool?.name }, 'A call could not be journalled'),
    );
    return outcome;
  }

  const timedOut = () =>
    new WheelhouseError('timeout', `The call did not end within limits.call_timeout (${timeoutMs / 1000} s).`, {
      next: 'Check what happened before you repeat it.',
      details: { limit: 'limits.call_timeout' },
    });

  return {
    catalogue,

    async invoke(invocation) {
      if (draining) {
        return {
          error: new WheelhouseError('unavailable', 'The hub is shutting down.', { next: 'Try again shortly.' }),
        };
      }
      const controller = new AbortController();
      const watch = services.accounts.watch(invocation.caller);
      const timer = setTimeout(() => controller.abort(timedOut()), timeoutMs);
      const sources = [invocation.signal, watch.signal];
      const forward = () => controller.abort(sources.find((source) => source.aborted)?.reason);
      for (const source of sources) source.addEventListener('abort', forward);
      if (invocation.signal.aborted) forward();
      const outcome = pass({ ...invocation, signal: controller.signal });
      underWay.set(controller, outcome);
      try {
        return await outcome;
      } finally {
        invocation.signal.removeEventListener('abort', forward);
        underWay.delete(controller);
        clearTimeout(timer);
        watch.stop();
      }
    },

    async drain() {
      draining = true;
      const cutOff = new WheelhouseError('outcome_unknown', 'The hub shut down during the call.', {
        next: 'When it is back, check what happened before you repeat the call.',
      });
      const timer = setTimeout(() => {
        for (const controller of underWay.keys()) controller.abort(cutOff);
      }, DRAIN_MS);
      await Promise.all(underWay.values());
      clearTimeout(timer);
    },
  };
}
