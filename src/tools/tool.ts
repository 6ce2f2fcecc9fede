import type { z } from 'zod';
import type { Caller } from '../accounts/caller.ts';
import type { Browser } from '../browsers/browser.ts';
import type { Role, Toolset } from '../protocol/access.ts';
import type { Command } from '../protocol/command.ts';
import type { Intent } from '../protocol/intent.ts';
import type { Services } from './services.ts';

export interface Image {
  mimeType: 'image/png' | 'image/jpeg' | 'image/webp';
  base64: string;
}

/** Plain data, which each transport renders once. `failed` marks a reply that is itself bad news, like exit code 1. */
export type ToolResult = ({ text: string } | { json: Record<string, unknown> }) & {
  images?: Image[];
  failed?: boolean;
};

export interface ToolContext {
  caller: Caller;
  services: Services;
  /** Aborts, with a WheelhouseError as its reason, at the deadline, on cancellation and on a takeover. */
  signal: AbortSignal;
  /** In milliseconds since 1970. */
  deadline: number;
  /** Puts a resolved intent to policy. Returns if the call may go on; otherwise throws, and the tool lets it pass. */
  authorize(intent: Intent): Promise<void>;
  /** Names the stored files that the call would put in, so that its approval holds for those bytes alone. */
  putsIn(files: readonly { sha256: string }[]): void;
  /** Adds facts to the call's journal entry. */
  note(details: Record<string, unknown>): void;
  /**
   * The call's browser, checked for ownership and control, and not woken. The first use settles which it is: the one
   * given here, else the one that `browser_id` names, else the caller's default.
   */
  browser(idOrName?: string): Promise<Browser>;
  /** Runs a command in that browser's worker, on the tab that `tab_id` or the caller's seat names. Wakes it. */
  send<Params extends z.ZodType, Result extends z.ZodType>(
    command: Command<Params, Result>,
    params: z.input<Params>,
  ): Promise<z.output<Result>>;
  /** Runs another tool through the whole pipeline, under this call's deadline. Throws its error. */
  invoke(name: string, args: unknown): Promise<ToolResult>;
}

export type Effect = 'read' | 'act' | 'destroy';

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** The toolsets that offer it. */
  toolsets: readonly Toolset[];
  /** A flat object. Arguments that it does not name are refused. */
  input: Input;
  /** Arguments of `input` that are accepted but left out of the listed schema, to save tokens. */
  unlistedArguments?: readonly string[];
  /** Older names of arguments, each with the present name that it stands for. */
  olderArguments?: Readonly<Record<string, string>>;
  /** Callable, but in no list: an older name. */
  unlisted?: boolean;
  /** For an older name: the present one, whose policy rules hold for it too. */
  standsFor?: string;
  leastRole: Role;
  /** The most that the tool can do. It yields the MCP annotations. */
  effect: Effect;
  /** For a tool with an `action`: what this call does. A call that does more than read needs an operator. */
  effectOf?(args: z.output<Input>): Effect;
  /** How a failure is written: as prose, or as JSON with `success: false`. */
  replies: 'text' | 'json';
  /** What the arguments alone say, for policy and the journal. Only its `content` may hold typed text. */
  intent(args: z.output<Input>): Intent;
  /**
   * The tool finds its real target first and then authorizes that intent itself, through `context.authorize` or a worker's
   * tab command. Without this, `intent` is authorized before `run`.
   */
  resolvesIntent?: boolean;
  /** Cutting it short does harm, so a wait for an approval is not taken from its time. It must reply with text. */
  resetTimeoutOnApproval?: boolean;
  /** The tool is how an agent waits for a person: it works during a takeover, and with a token of any toolset. */
  allowedDuringTakeover?: boolean;
  /** What every error of this call names in its details, a refusal by role included: a unit, a pid. */
  subject?(args: z.output<Input>): Record<string, unknown>;
  /** The arguments that are safe to journal. None are unless named here. */
  journalled?: readonly string[];
  run(args: z.output<Input>, context: ToolContext): Promise<ToolResult>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
