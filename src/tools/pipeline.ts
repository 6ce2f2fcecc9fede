import { type Caller, requireRole } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { untilAborted } from '../base/waiting.ts';
import { createPolicy, requireKnownNames } from '../guard/policy.ts';
import { parseArguments } from './arguments.ts';
import { safeArguments, type ToolCall } from './call.ts';
import { type Clear, createClearance } from './clearance.ts';
import { watchEgress } from './egress-notes.ts';
import { findTool } from './listing.ts';
import { capReply } from './reply-cap.ts';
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
export type Outcome = { tool?: Tool } & ({ result: ToolResult } | { error: WheelhouseError });

/** The steps of a batch share these with the batch. */
type Bounds = Pick<ToolCall, 'controller' | 'clock'>;

function requireAccess(tool: Tool, caller: Caller, effect: Effect): void {
  // Whatever can be held for a person must be able to wait for one.
  if (!tool.besideAPerson && !tool.toolsets.some((set) => caller.toolsets.includes(set))) {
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
export function createPipeline(services: Services, catalogue: readonly Tool[]) {
  const { settings, journal, logger, rateLimits } = services;
  requireKnownNames(
    settings.policy,
    catalogue.map(({ name }) => name),
  );
  const policy = createPolicy(settings.policy);
  const takeovers = createTakeovers(services);

  async function attempt(call: ToolCall, clear: Clear): Promise<ToolResult> {
    const { tool, caller, args, controller } = call;
    controller.signal.throwIfAborted();
    const context = createToolContext(call, {
      services,
      clear,
      admit: (browser) => takeovers.admit(call, browser),
      async invoke(name, stepArgs) {
        const outcome = await pass({ caller, name, args: stepArgs }, call);
        if ('error' in outcome) throw outcome.error;
        return outcome.result;
      },
    });
    const egress = watchEgress(services.egress, (browserId) => browserId === call.browser?.id);
    try {
      if (!tool.resolvesIntent) await context.clear(tool.intent(args));
      const result = egress.annotate(await untilAborted(tool.run(args, context), controller.signal));
      return capReply(await takeovers.withUnreadAccount(call, result), settings.limits.reply_characters);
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
    outcome: Outcome,
    ms: number,
  ) {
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
      details: call
        ? { effect: call.effect, arguments: safeArguments(call), url, target: target?.name, ...call.notes }
        : outcome.tool && { arguments: plainArguments(outcome.tool, args) },
    });
  }

  /** Never rejects. */
  async function pass(invocation: Invocation, { controller, clock }: Bounds): Promise<Outcome> {
    const { caller, name } = invocation;
    const startedAt = performance.now();
    let tool: Tool | undefined;
    let call: ToolCall | undefined;
    let outcome: Outcome;
    try {
      tool = findTool(catalogue, caller, name);
      const prepared = prepare(tool, invocation, { controller, clock });
      call = prepared;
      requireAccess(tool, caller, call.effect);
      await rateLimits.takeCall(caller.account.id);
      outcome = {
        tool,
        result: await createClearance(call, policy, services).run((clear) => attempt(prepared, clear)),
      };
    } catch (thrown) {
      outcome = { tool, error: toWheelhouseError(thrown).withDetails((call && tool?.subject?.(call.args)) ?? {}) };
    }
    // The call has happened whether or not this works, so the caller still gets its real outcome.
    await writeEntry(invocation, call, outcome, performance.now() - startedAt).catch((error) =>
      logger.error({ err: error, tool: tool?.name }, 'A call could not be journalled'),
    );
    return outcome;
  }

  return pass;
}
