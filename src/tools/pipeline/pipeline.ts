import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import { isOutage } from '../../base/outage.ts';
import { untilAborted, within } from '../../base/waiting.ts';
import { createPolicy, inputToolsOf, requireKnownNames } from '../../guard/policy.ts';
import type { Backlog } from '../../journal/backlog.ts';
import type { NewEntry } from '../../journal/journal.ts';
import { accountToolsIn, findTool } from '../account-tools.ts';
import { withNotice } from '../notices.ts';
import type { Registry } from '../registry.ts';
import type { Services } from '../services.ts';
import type { RegisteredTool, ToolResult } from '../tool.ts';
import { approve } from './approve.ts';
import { authorize } from './authorize.ts';
import type { ToolCall } from './call.ts';
import { abortsAfterGrace } from './call-clock.ts';
import { parseArguments } from './parse.ts';
import { type CallResult, entryFor, type Invocation } from './record.ts';
import { capError } from './reply-cap.ts';
import { createResolver } from './resolve.ts';
import { keepSteps, markAsRunStep } from './routine-hooks.ts';
import { run } from './run.ts';

/** The steps of a batch share these with the batch. */
type Bounds = Pick<ToolCall, 'controller' | 'clock' | 'imageBytes' | 'onHumanRequest'>;

// A query cannot be cancelled, so this keeps a store that hangs from holding up the answer.
const JOURNAL_WAIT_MS = 5000;

const NOT_JOURNALLED = 'The store cannot be written just now, so this call is not yet in the journal.';

/** An outage's error normally says to try again, which would repeat an action that has already run. */
const mayHaveActed = ({ message, details, cause }: WheelhouseError) =>
  new WheelhouseError('outcome_unknown', `${message} The call had begun, so it may or may not have acted.`, {
    next: 'Once that is put right, check what happened before you repeat the call.',
    details,
    cause,
  });

/** The stages of every call: parse, authorize, resolve, approve, run, record. Each has a file beside this one. */
export function createPipeline(services: Services, registry: Registry, backlog: Backlog) {
  const { settings, logger, rateLimits } = services;
  requireKnownNames(settings.policy, [...registry.tools, ...accountToolsIn(settings.policy, registry)]);
  const inputTools = inputToolsOf(registry.tools);
  const approvalDeps = { ...services, registry, inputTools, policy: createPolicy(settings.policy, inputTools) };
  const runDeps = { services, registry, resolver: createResolver(services), invoke };

  /** Never rejects. */
  async function handle(invocation: Invocation, bounds: Bounds): Promise<CallResult> {
    const { caller } = invocation;
    const startedAt = performance.now();
    const overdue = abortsAfterGrace(bounds.controller.signal);
    let tool: RegisteredTool | undefined;
    let call: ToolCall | undefined;
    let ended: CallResult;
    try {
      tool = await findTool(invocation.name, caller, registry, services);
      call = parse(tool, invocation, bounds);
      if (invocation.runStep) markAsRunStep(call, invocation.runStep);
      authorize(registry, tool, caller, call.effect);
      ended = { tool, result: await untilAborted(approveAndRun(call), overdue.signal) };
    } catch (thrown) {
      ended = { tool, error: explain(thrown, invocation, call) };
    }
    const entry = entryFor(invocation, call, ended, performance.now() - startedAt);
    const recording = untilAborted(record(entry, call, ended), overdue.signal);
    const recorded = await within(recording, JOURNAL_WAIT_MS, () => new Error('The store is slow.')).catch(() => false);
    overdue.stop();
    // The call has happened whether or not it was recorded, so the caller still gets its real result.
    if (recorded || 'error' in ended) return ended;
    return { ...ended, result: withNotice(ended.result, 'warning', NOT_JOURNALLED, 'after') };
  }

  /** Adds to `ended` what a routine's run must know of the call. False if the journal entry has to wait. */
  async function record(entry: NewEntry, call: ToolCall | undefined, ended: CallResult): Promise<boolean> {
    Object.assign(ended, { begun: call?.begun, steps: call?.steps });
    const recorded = await backlog.record(entry, (entryId) => Object.assign(ended, { entryId }));
    if (call && recorded) await keepSteps(call, ended.entryId, services);
    return recorded;
  }

  function parse(tool: RegisteredTool, { caller, args: given }: Invocation, bounds: Bounds): ToolCall {
    let args: Record<string, unknown>;
    try {
      args = parseArguments(tool, given);
    } catch (error) {
      // Report a permission error before an argument error.
      authorize(registry, tool, caller, 'read');
      throw error;
    }
    const effect = tool.access.effectOf?.(args) ?? tool.access.effect;
    const intent = tool.policy.intent(args);
    const progress = { startedAt: Date.now(), checkedIntents: new Map(), facts: {}, steps: [], begun: false };
    return { tool, caller, args, effect, ...bounds, intent, ...progress };
  }

  async function approveAndRun(call: ToolCall): Promise<ToolResult> {
    backlog.requireRoom();
    await rateLimits.takeCall(call.caller.account.id);
    return approve(call, approvalDeps, (check) => run(call, check, runDeps));
  }

  function explain(thrown: unknown, { name }: Invocation, call: ToolCall | undefined): WheelhouseError {
    const error = toWheelhouseError(thrown).withDetails(call?.tool.audit.subject?.(call.args) ?? {});
    if (error.code === 'internal') logger.error({ err: error.cause ?? error, tool: name }, 'A tool call failed');
    return capError(call?.begun && isOutage(error) ? mayHaveActed(error) : error, settings.limits.reply_characters);
  }

  async function invoke(
    parent: ToolCall,
    name: string,
    args: unknown,
    imageBytes = parent.imageBytes,
  ): Promise<ToolResult> {
    const { caller, controller, clock, onHumanRequest } = parent;
    const ended = await handle({ caller, name, args }, { controller, clock, imageBytes, onHumanRequest });
    if ('error' in ended) throw ended.error;
    return ended.result;
  }

  return handle;
}
