import type { Caller } from '../accounts/caller.ts';
import type { Browser } from '../browsers/browser.ts';
import type { Intent } from '../protocol/intent.ts';
import type { Effect, Tool } from './tool.ts';

/** One call on its way through the pipeline. The later fields fill in as they become known. */
export interface ToolCall {
  tool: Tool;
  caller: Caller;
  args: Record<string, unknown>;
  effect: Effect;
  /** Ends the call early, with a WheelhouseError as the reason. */
  controller: AbortController;
  deadline: number;
  /** The masked intent, at first from the arguments alone and then with the real target. */
  intent: Intent;
  notes: Record<string, unknown>;
  browser?: Browser;
}

/** The arguments that may be stored and shown. */
export function safeArguments({ tool, args }: Pick<ToolCall, 'tool' | 'args'>): Record<string, unknown> {
  const names = [...(tool.journalled ?? []), 'tab_id'].filter((name) => args[name] !== undefined);
  return Object.fromEntries(
    names.map((name) => [name, JSON.stringify(args[name]).length > 4000 ? '(too long to keep)' : args[name]]),
  );
}
