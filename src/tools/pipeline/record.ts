import type { Caller } from '../../accounts/caller.ts';
import type { WheelhouseError } from '../../base/errors.ts';
import type { NewEntry } from '../../journal/journal.ts';
import type { CallDetails } from '../../protocol/call-details.ts';
import type { RegisteredTool, ToolResult } from '../tool.ts';
import { safeArguments, type ToolCall } from './call.ts';

export interface Invocation {
  caller: Caller;
  name: string;
  args: unknown;
  runStep?: ToolCall['runStep'];
}

/** `tool` is absent only when there is none of that name. `entryId` is the call's journal entry, if that is written. */
export type CallResult = Partial<Pick<ToolCall, 'tool' | 'begun' | 'steps'>> & { entryId?: number } & (
    | { result: ToolResult }
    | { error: WheelhouseError }
  );

/** For arguments that did not parse. A nested value is left out, since nobody has checked what it holds. */
function unparsedDetails(tool: RegisteredTool, given: unknown): CallDetails {
  const flat = Object.entries((typeof given === 'object' && given) || {}).filter(
    ([, value]) => typeof value !== 'object',
  );
  return { arguments: safeArguments({ tool, args: Object.fromEntries(flat) }) };
}

function detailsOf(call: ToolCall): CallDetails {
  const { effect, intent, facts } = call;
  const amounts_to = intent.action === call.tool.name ? undefined : intent.action;
  return {
    effect,
    arguments: safeArguments(call),
    amounts_to,
    url: intent.url,
    page_url: intent.pageUrl,
    target: intent.target?.name,
    ...facts,
  };
}

/** A call that failed on a missing, disabled or covered element has only its tool's general sentence. */
function summaryOf({ intent: { sentence, target } }: ToolCall, ended: CallResult): string {
  const label = 'error' in ended && !target && ended.error.details.target_label;
  if (typeof label !== 'string') return sentence;
  const general = / (an element|a field)$/.exec(sentence);
  return general ? `${sentence.slice(0, general.index)} ${label}` : `${sentence}: ${label}`;
}

/** Stage 6: the call's one journal entry. An error's message may quote what was typed, so only its code is kept. */
export function entryFor(invocation: Invocation, call: ToolCall | undefined, ended: CallResult, ms: number): NewEntry {
  const name = ended.tool?.name ?? invocation.name;
  return {
    kind: 'call',
    action: name,
    summary: call ? summaryOf(call, ended) : `Call ${name}`,
    outcome: 'error' in ended ? ended.error.code : ended.result.failed ? 'failed' : 'ok',
    caller: invocation.caller,
    browserId: call?.browser?.id,
    durationMs: ms,
    details: call ? detailsOf(call) : ended.tool && unparsedDetails(ended.tool, invocation.args),
  };
}
