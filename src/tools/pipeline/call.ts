import type { Caller } from '../../accounts/caller.ts';
import type { Browser } from '../../browsers/browser.ts';
import type { Settings } from '../../config/settings.ts';
import type { CallFacts, Effect } from '../../protocol/call-details.ts';
import type { Intent } from '../../protocol/intent.ts';
import { splitSeat } from '../../protocol/seat.ts';
import type { Step } from '../../protocol/step.ts';
import type { RunStep } from '../../routines/tool-calls.ts';
import type { RegisteredTool } from '../tool.ts';
import type { CallClock } from './call-clock.ts';
import type { CallRules } from './call-rules.ts';

/** One call on its way through the pipeline. The later fields fill in as they become known. */
export interface ToolCall {
  tool: RegisteredTool;
  caller: Caller;
  args: Record<string, unknown>;
  effect: Effect;
  /** Set if a routine's run makes the call. */
  runStep?: RunStep;
  /** Ends the call early, with a WheelhouseError as the reason. */
  controller: AbortController;
  clock: CallClock;
  /** The most that the reply's images may take together, in base64. */
  imageBytes: number;
  /** Told of each request for a person that the call may have to wait on. */
  onHumanRequest?(id: string): void;
  startedAt: number;
  /** The masked intent, at first from the arguments alone and then with the real target. */
  intent: Intent;
  /** Each distinct masked intent that policy has checked in this attempt, by `intentKey`. */
  checkedIntents: Map<string, Intent>;
  facts: CallFacts;
  /** The steps that it has done itself, even if it failed later. Those of the tools that it invoked are theirs. */
  steps: Step[];
  /** True once policy has allowed a step that changes something. */
  begun: boolean;
  rules?: CallRules;
  browser?: Browser;
  /** The worker has masked a secret in the page's text. */
  maskedPageText?: boolean;
  /** The digests of the stored files that it would send. */
  fileDigests?: string[];
}

// What is left of a call after a decision, for the action itself.
const ACTION_MS = 5000;

/** The time at which a call stops waiting for a person and answers that the request is still pending. */
export function waitingEnds({ deadline }: { deadline: number }, limits: Settings['limits']): number {
  return Math.min(Date.now() + limits.decision_wait, deadline - Math.min(ACTION_MS, limits.call_timeout / 4));
}

/** The arguments that may be stored and shown. */
export function safeArguments({ tool, args }: Pick<ToolCall, 'tool' | 'args'>): Record<string, unknown> {
  const names = [...tool.audit.arguments, 'tab_id'].filter((name) => args[name] !== undefined);
  return Object.fromEntries(
    names.map((name) => [name, JSON.stringify(args[name]).length > 4000 ? '(too long to keep)' : args[name]]),
  );
}

/** The same for two checks of one step, as when its target has moved. */
export const intentKey = ({ action, sentence, url }: Intent) => JSON.stringify([action, sentence, url]);

/** The same for each repeat of a call by one client. Clients that share a token have different seats. */
export const identityOf = ({ caller, tool, args, runStep }: ToolCall) => [
  caller.account.id,
  splitSeat(caller.seat).seat,
  tool.name,
  args,
  // The same step of another row is no repeat.
  ...(runStep ? [runStep.runId, runStep.row, runStep.step] : []),
];
