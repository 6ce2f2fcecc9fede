import type { Caller } from '../../accounts/caller.ts';
import type { WheelhouseError } from '../../base/errors.ts';
import type { NewEntry } from '../../journal/journal.ts';
import type { CallDetails, RecordedIntent } from '../../protocol/call-details.ts';
import type { Intent } from '../../protocol/intent.ts';
import type { RegisteredTool, ToolResult } from '../tool.ts';
import { intentKey, safeArguments, type ToolCall } from './call.ts';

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

const recorded = ({ action, url, pageUrl, target }: Intent, tool: RegisteredTool): RecordedIntent => ({
  amounts_to: action === tool.name ? undefined : action,
  url,
  page_url: pageUrl,
  target: target?.name,
});

function otherIntentsOf({ tool, intent, checkedIntents }: ToolCall): CallDetails['other_intents'] {
  const others = [...checkedIntents.values()].filter((other) => intentKey(other) !== intentKey(intent));
  if (others.length === 0) return undefined;
  return others.map((other) => {
    const { url, page_url, ...rest } = recorded(other, tool);
    const isElsewhere = url !== intent.url || page_url !== intent.pageUrl;
    return { summary: other.sentence, ...rest, ...(isElsewhere && { url, page_url }) };
  });
}

function detailsOf(call: ToolCall): CallDetails {
  const { tool, effect, intent, facts } = call;
  const other_intents = otherIntentsOf(call);
  return { effect, arguments: safeArguments(call), ...recorded(intent, tool), other_intents, ...facts };
}

function summaryOf({ tool, intent: { sentence, target }, checkedIntents }: ToolCall, ended: CallResult): string {
  const names = [...checkedIntents.values()].flatMap((checked) => checked.target?.name || []);
  if ('result' in ended && names.length > 1 && tool.audit.summary) return tool.audit.summary([...new Set(names)]);
  // A call that failed on a missing, disabled or covered element has only its tool's general sentence.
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
