import type { IncomingMessage } from 'node:http';
import type { BrowserContext } from 'playwright-core';
import type { z } from 'zod';
import type { SentRequest } from '../protocol/call-details.ts';
import type { Command, WorkerEvent } from '../protocol/command.ts';
import type { HeldRequest } from '../protocol/held-request.ts';
import type { Intent } from '../protocol/intent.ts';
import type { WorkerSpec } from '../protocol/launch.ts';
import type { SecretUse } from '../protocol/worker-link.ts';
import type { CdpRouter } from './cdp/router.ts';
import type { PolicyState } from './guard/policy-state.ts';
import type { Masker } from './masking.ts';
import type { SealedFiles } from './sealed-files.ts';
import type { ActivityLog } from './takeover/activity-log.ts';
import type { TakeoverState } from './takeover/state.ts';

/** One call from the hub. */
export interface Call {
  /** Whose current tab to use; empty for the hub's own calls. */
  seat: string;
  tabId: string | undefined;
  /** Aborts, with a WheelhouseError as its reason, at the deadline, on cancellation and when the hub goes away. */
  signal: AbortSignal;
  /**
   * In milliseconds since 1970. A little earlier than the hub's, so that the worker's more detailed error arrives
   * first.
   */
  deadline: number;
  /** True once a step of the call has gone ahead on a person's approval. */
  approved: boolean;
  /** Asks the hub whether this may go on, just before the input. Throws if it is denied or needs an approval. */
  authorize(intent: Intent, pageState?: () => Promise<string>): Promise<void>;
  /** Has the call wait for the decision on a request that it caused. */
  reportHeld(request: HeldRequest): Promise<void>;
  /** Names, for the journal, the requests that the call made its page send. */
  reportSent(requests: SentRequest[]): void;
  /** A stored secret, or its current one-time code, if it may be typed there. */
  secret(use: SecretUse): Promise<string>;
}

/** The worker's state that outlives restarts of Chromium. */
export interface WorkerHost {
  spec: WorkerSpec;
  /** The lowest ref number not handed out yet. Whoever numbers elements raises it. */
  refs: { next: number };
  /** The link masks every result, failure, intent and event with it. Files need it applied by whoever writes them. */
  masker: Masker;
  policy: PolicyState;
  /** Kept here so that a takeover stays private, and keeps its activity log, through a restart of Chromium. */
  takeover: TakeoverState;
  takeoverActivity: ActivityLog;
  /** For whatever is kept in the profile and must not be readable there. */
  sealedFiles: SealedFiles;
  /** The newest copy of the cookies, as JSON. It may be newer than the file, as on a full disk. */
  latestCookies?: string;
  /** By path, who takes a WebSocket that the hub is about to open on the `files` socket. Each takes one. */
  webSockets: Map<string, (request: IncomingMessage, head: Buffer) => void>;
  emit<Data extends z.ZodType>(event: WorkerEvent<Data>, data: z.input<Data>): void;
  /** Resolves once a hub has handled the event that was emitted last. */
  lastEventHandled(): Promise<void>;
  /** A line for `wheelhouse browser logs`. Never page text or typed text. */
  log(message: string): void;
}

export interface Handler {
  command: Command;
  run(params: unknown, call: Call): Promise<unknown>;
}

export function handle<Params extends z.ZodType, Result extends z.ZodType>(
  command: Command<Params, Result>,
  run: (params: z.output<Params>, call: Call) => Promise<z.input<Result>>,
): Handler {
  return { command, run: (params, call) => run(command.params.parse(params), call) };
}

/** The worker's state and handlers for one run of Chromium. */
export interface Session {
  handlers: Handler[];
  /** Resolves once what the calls so far left in their pages is on disk. Never rejects, and waits for no stuck page. */
  saved(): Promise<unknown>;
  /** Saves what a wake needs. Called before an orderly stop, and not after a crash. */
  close(): Promise<void>;
}

/** `context` is Chromium's default context, with the profile's cookies back in place and one blank tab. */
export type OpenSession = (
  context: BrowserContext,
  host: WorkerHost,
  router: CdpRouter,
  firstNotices?: string[],
) => Promise<Session>;
