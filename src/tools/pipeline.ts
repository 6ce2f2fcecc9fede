import { type Caller, hasToolset, requireRole } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { isOutage } from '../base/outage.ts';
import { untilAborted, within } from '../base/waiting.ts';
import { createPolicy, requireKnownNames } from '../guard/policy.ts';
import type { Backlog } from '../journal/backlog.ts';
import { parseArguments } from './arguments.ts';
import { safeArguments, type ToolCall } from './call.ts';
import { type Authorize, createClearance } from './clearance.ts';
import { watchEgress } from './egress-notes.ts';
import { findTool } from './listing.ts';
import { capError, capReply } from './reply-cap.ts';
import type { Services } from './services.ts';
import { createTakeovers } from './takeovers.ts';
import type { Effect, Tool, ToolResult } from './tool.ts';
import { createToolContext } from './tool-context.ts';

export interface Invocation {
  caller: Caller;
  name: string;
  args: unknown;
}

/** `tool` is absent only when there is none of that name. */
export type CallResult = { tool?: Tool } & ({ result: ToolResult } | { error: WheelhouseError });

/** The steps of a batch share these with the batch. */
type Bounds = Pick<ToolCall, 'controller' | 'clock'>;

// A query cannot be cancelled, so these keep a store that hangs from holding up the answer.
const WIND_UP_MS = 1500;
const JOURNAL_WAIT_MS = 5000;

const NOT_JOURNALLED = 'The store cannot be written just now, so this call is not yet in the journal.';

/** Rejects with the signal's reason a moment after it aborts: time enough for a call to wind up. */
function watchOverdue(signal: AbortSignal) {
  let timer: NodeJS.Timeout | undefined;
  const overdue = new AbortController();
  const begin = () => {
    timer = setTimeout(() => overdue.abort(signal.reason), WIND_UP_MS);
  };
  if (signal.aborted) begin();
  else signal.addEventListener('abort', begin);
  return {
    signal: overdue.signal,
    stop() {
      clearTimeout(timer);
      signal.removeEventListener('abort', begin);
    },
  };
}

/** An outage's own advice is to try again, which would repeat an action that has already run. */
const mayHaveActed = ({ message, details, cause }: WheelhouseError) =>
  new WheelhouseError('outcome_unknown', `${message} The call had begun, so it may or may not have acted.`, {
    next: 'Once that is put right, check what happened before you repeat the call.',
    details,
    cause,
  });

function withWarning(result: ToolResult, warning: string): ToolResult {
  return 'text' in result
    ? { ...result, text: `${result.text}\n${warning}` }
    : { ...result, json: { ...result.json, warning } };
}

function requireAccess(tool: Tool, caller: Caller, effect: Effect): void {
  // Whatever can be held for a person must be able to wait for one.
  if (!tool.allowedDuringTakeover && !hasToolset(caller, tool.toolsets)) {
    const [toolset] = tool.toolsets;
    throw new WheelhouseError('permission_denied', `This token may not use ${tool.name}, of the ${toolset} toolset.`, {
      next: `Ask for a token that has it: wheelhouse token create --user ${caller.account.name} --tools ${toolset}`,
      details: { toolset },
    });
  }
  requireRole(caller, tool.leastRole, tool.name);
  if (effect !== 'read') requireRole(caller, 'operator', `This use of ${tool.name}`);
}

function prepare(tool: Tool, { caller, args: given }: Invocation, bounds: Bounds): ToolCall {
  let args: Record<string, unknown>;
  try {
    args = parseArguments(tool, given);
  } catch (error) {
    // Whoever may not call a tool learns that first.
    requireAccess(tool, caller, 'read');
    throw error;
  }
  const effect = tool.effectOf?.(args) ?? tool.effect;
  return { tool, caller, args, effect, ...bounds, startedAt: Date.now(), intent: tool.intent(args), notes: {} };
}

/** Of arguments that did not parse. A nested value is left out, since nobody has checked what it holds. */
function plainArguments(tool: Tool, given: unknown): Record<string, unknown> {
  const plain = Object.entries((typeof given === 'object' && given) || {}).filter(
    ([, value]) => typeof value !== 'object',
  );
  return safeArguments({ tool, args: Object.fromEntries(plain) });
}

/** The steps of every call: parse, role, rate limit, ownership and control, policy, approval, act, cap, journal. */
export function createPipeline(services: Services, catalogue: readonly Tool[], backlog: Backlog) {
  const { settings, logger, rateLimits } = services;
  requireKnownNames(
    settings.policy,
    catalogue.map(({ name }) => name),
  );
  const policy = createPolicy(settings.policy);
  const takeovers = createTakeovers(services);

  async function attempt(call: ToolCall, authorize: Authorize): Promise<ToolResult> {
    const { tool, caller, args, controller } = call;
    controller.signal.throwIfAborted();
    const context = createToolContext(call, {
      services,
      authorize,
      admit: (browser) => takeovers.admit(call, browser),
      async invoke(name, stepArgs) {
        const outcome = await pass({ caller, name, args: stepArgs }, call);
        if ('error' in outcome) throw outcome.error;
        return outcome.result;
      },
    });
    const egress = watchEgress(services.egress, (browserId) => browserId === call.browser?.id);
    try {
      if (!tool.resolvesIntent) await context.authorize(tool.intent(args));
      const result = egress.annotate(await untilAborted(tool.run(args, context), controller.signal));
      return capReply(await takeovers.withTakeoverSummary(call, result), settings.limits.reply_characters);
    } catch (error) {
      throw egress.explain(toWheelhouseError(error));
    } finally {
      egress.stop();
      takeovers.release(call);
    }
  }

  async function writeEntry(
    { caller, name, args }: Invocation,
    call: ToolCall | undefined,
    outcome: CallResult,
    ms: number,
  ) {
    const error = 'error' in outcome ? outcome.error : undefined;
    if (error?.code === 'internal') logger.error({ err: error.cause ?? error, tool: name }, 'A tool call failed');
    const { sentence, url, target } = call?.intent ?? {};
    return backlog.record({
      kind: 'call',
      action: outcome.tool?.name ?? name,
      summary: sentence ?? `Call ${outcome.tool?.name ?? name}`,
      outcome: error?.code ?? ('result' in outcome && outcome.result.failed ? 'failed' : 'ok'),
      caller,
      browserId: call?.browser?.id,
      durationMs: ms,
      // An error's message may quote what was typed, so only its code is kept.
      details: call
        ? { effect: call.effect, arguments: safeArguments(call), url, target: target?.name, ...call.notes }
        : outcome.tool && { arguments: plainArguments(outcome.tool, args) },
    });
  }

  /** Never rejects. */
  async function pass(invocation: Invocation, { controller, clock }: Bounds): Promise<CallResult> {
    const { caller, name } = invocation;
    const startedAt = performance.now();
    let tool: Tool | undefined;
    let call: ToolCall | undefined;
    let outcome: CallResult;
    let begun = false;
    const overdue = watchOverdue(controller.signal);

    async function run(prepared: ToolCall): Promise<ToolResult> {
      backlog.requireRoom();
      await rateLimits.takeCall(caller.account.id);
      return createClearance(prepared, policy, services).run((authorize) =>
        attempt(prepared, async (intent, shown) => {
          await authorize(intent, shown);
          begun ||= prepared.effect !== 'read' && !intent.incidentalRead;
        }),
      );
    }

    try {
      tool = findTool(catalogue, caller, name);
      call = prepare(tool, invocation, { controller, clock });
      requireAccess(tool, caller, call.effect);
      outcome = { tool, result: await untilAborted(run(call), overdue.signal) };
    } catch (thrown) {
      const error = toWheelhouseError(thrown).withDetails((call && tool?.subject?.(call.args)) ?? {});
      const told = begun && isOutage(error) ? mayHaveActed(error) : error;
      outcome = { tool, error: capError(told, settings.limits.reply_characters) };
    }
    // The call has happened whether or not this works, so the caller still gets its real outcome.
    const writing = untilAborted(writeEntry(invocation, call, outcome, performance.now() - startedAt), overdue.signal);
    const written = await within(writing, JOURNAL_WAIT_MS, () => new Error('The store is slow.')).catch(() => false);
    overdue.stop();
    return written || 'error' in outcome ? outcome : { tool, result: withWarning(outcome.result, NOT_JOURNALLED) };
  }

  return pass;
}
