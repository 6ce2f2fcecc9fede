import { WheelhouseError } from '../../base/errors.ts';
import type { CallOptions, CallOutcome, ToolCalls } from '../../routines/tool-calls.ts';
import type { Invoker } from '../pipeline/invoke.ts';
import { callFor } from '../step-call.ts';

/** A call of a run is never cut short by the run itself, since its outcome would then be unknown. */
const NEVER = new AbortController().signal;

/** The way from a run into the pipeline. */
export function createRunCalls({ invoke, registry }: Invoker): ToolCalls {
  async function call(name: string, given: object, options: CallOptions): Promise<CallOutcome> {
    const { caller, browserId, tabId, runStep, onPending } = options;
    const args = {
      browser_id: browserId,
      ...(tabId && { tab_id: tabId }),
      ...('snapshot' in (registry.find(name)?.input.shape ?? {}) && { snapshot: false }),
      ...given,
    };
    // Leave to run a routine is leave to do its steps, whichever toolsets they are from. All else is the caller's.
    const ended = await invoke({
      caller: { ...caller, toolsets: 'all' },
      name,
      args,
      runStep,
      signal: NEVER,
      onPending: (_url, id) => onPending?.(id),
    });
    const { entryId, begun = false, steps = [] } = ended;
    if ('error' in ended) return { error: ended.error, begun, steps, data: {}, entryId };
    const { result } = ended;
    const text = 'text' in result ? result.text : JSON.stringify(result.json);
    const error = result.failed ? new WheelhouseError('failed_precondition', text) : undefined;
    return { error, begun, steps, data: 'json' in result ? result.json : (result.data ?? {}), entryId };
  }

  return {
    call,
    async perform(step, options) {
      const wanted = callFor(step);
      if (wanted) return call(wanted.tool, wanted.arguments, options);
      const error = new WheelhouseError('invalid_argument', `No tool does the step ${step.action}.`);
      return { error, begun: false, steps: [], data: {} };
    },
  };
}
