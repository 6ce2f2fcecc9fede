import type { Caller } from '../accounts/caller.ts';
import type { WheelhouseError } from '../base/errors.ts';
import type { Step } from '../protocol/step.ts';

/** Marks a tool call as a part of a run. */
export interface RunStep {
  runId: string;
  row: number;
  /** From 1. */
  step: number;
  /** If true, an open takeover lets the call end once it has begun, so that its outcome is known. */
  finishesOnTakeover: boolean;
}

export interface CallOptions {
  caller: Caller;
  browserId: string;
  tabId?: string;
  runStep: RunStep;
  /** Told of each request for a person that the call waits on. */
  onPending?(requestId: string): void;
}

export interface CallOutcome {
  error?: WheelhouseError;
  /** If true, it may have sent input. */
  begun: boolean;
  steps: Step[];
  data: Record<string, unknown>;
  entryId?: number;
}

/** How a run reaches the tools, which lie above it. Every call passes the whole pipeline, and none rejects. */
export interface ToolCalls {
  perform(step: Step, options: CallOptions): Promise<CallOutcome>;
  call(tool: string, args: Record<string, unknown>, options: CallOptions): Promise<CallOutcome>;
}
