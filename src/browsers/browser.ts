import type { Duplex } from 'node:stream';
import type { z } from 'zod';
import type { Caller } from '../accounts/caller.ts';
import type { Command, WorkerEvent } from '../protocol/command.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import type { Channel, Question } from '../protocol/worker-link.ts';

/** `asleep` wakes on the next call; so does `failed`, which says in `stateReason` why its last start did not work. */
export type BrowserState = 'starting' | 'running' | 'stopping' | 'asleep' | 'failed';

export const DEFAULT_BROWSER = 'default';

export interface Browser {
  id: string;
  name: string;
  /** If true, its owner's agents get it when they name no browser. */
  isDefault: boolean;
  ownerId: string;
  persistent: boolean;
  headless: boolean;
  options: LaunchOptions;
  /** Egress rules that an admin added for this browser alone. */
  allowedAddresses: string[];
  /** What a person did at the wheel, until an agent has been told. */
  pendingTakeoverSummary: string | null;
  state: BrowserState;
  stateReason: string | null;
  /** Set while it is being filled as a copy, and cannot be used. The hub that fills it keeps this in the future. */
  copyingUntil: number | null;
  generation: number;
  createdAt: number;
  lastUsedAt: number;
}

/** A copy counts as starting until it is filled. */
export const shownStateOf = ({ state, copyingUntil }: Browser): BrowserState =>
  state === 'running' && copyingUntil !== null ? 'starting' : state;

/** `watch` reads, `control` also drives, and `own` also stops, changes, shares and removes. */
export type Need = 'watch' | 'control' | 'own';

/** A share is always for the person, and may also be for that person's read-only tokens. */
export type ShareAudience = 'person' | 'tokens';

export interface SendOptions {
  /** Whose current tab to use. The hub's own calls leave it out. */
  seat?: string;
  tabId?: string;
  signal?: AbortSignal;
  /** In milliseconds since 1970; by default `limits.call_timeout` from now. */
  deadline?: number;
  /** False for a call that must neither wake the browser nor count as use: it fails with `unavailable` when asleep. */
  wake?: boolean;
  /** The record as the caller last read it. It reveals changes that another replica has made to the browser. */
  seen?: Pick<Browser, 'state' | 'generation' | 'copyingUntil'>;
  /** The browser's stored rules as the caller has just read them. A worker that has others is brought up to date first. */
  rules?: readonly { id: string }[];
  /**
   * Answers the worker's requests for authorization and secrets. Without it every intent is allowed and no secret is
   * given.
   */
  answer?(question: Question): Promise<string | undefined>;
}

export interface Browsers {
  /**
   * The one ownership check. Finds by id, or by name among the caller's own; with neither, the caller's bound or
   * default browser, which is made on first use unless the caller may only read.
   * A browser that the caller may not see is `not_found`.
   */
  resolve(caller: Caller, idOrName: string | undefined, need: Need): Promise<Browser>;
  /** No ownership check: for the hub's own work. */
  get(id: string): Promise<Browser | undefined>;
  send<Params extends z.ZodType, Result extends z.ZodType>(
    browserId: string,
    command: Command<Params, Result>,
    params: z.input<Params>,
    options?: SendOptions,
  ): Promise<z.output<Result>>;
  /** Starts the browser unless it runs. */
  wake(browserId: string, caller?: Caller): Promise<Browser>;
  /** Puts it to sleep, or removes it if it is a throw-away. `reason` is a sentence that people will read. */
  stop(browserId: string, cause: { caller?: Caller; reason: string }): Promise<{ removed: boolean }>;
  /** A raw connection into a running browser's sandbox: RFB on `screen`, staged files on `files`. */
  dial(browserId: string, channel: Exclude<Channel, 'worker'>): Promise<Duplex>;
  /** Counts as use, which puts off idle sleep. */
  touch(browserId: string): void;
  /** An event is acknowledged once its handler resolves, so it may come twice; `key` is the same both times. */
  onEvent<Data extends z.ZodType>(
    event: WorkerEvent<Data>,
    handler: (data: z.output<Data>, source: { browserId: string; key: string }) => Promise<void>,
  ): void;
  /** Runs before a browser's record is deleted, to drop what belongs to it. */
  onRemove(handler: (browserId: string) => Promise<void>): void;
}
