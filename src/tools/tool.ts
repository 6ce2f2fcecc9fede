import { z } from 'zod';
import type { Caller } from '../accounts/caller.ts';
import type { Browser } from '../browsers/browser.ts';
import type { Settings } from '../config/settings.ts';
import type { Capability, Role } from '../protocol/access.ts';
import type { CallFacts, Effect } from '../protocol/call-details.ts';
import type { Command } from '../protocol/command.ts';
import type { Intent } from '../protocol/intent.ts';
import type { Step } from '../protocol/step.ts';
import type { Services } from './services.ts';

export interface Image {
  mimeType: 'image/png' | 'image/jpeg' | 'image/webp';
  base64: string;
}

type Data = Record<string, unknown>;

/**
 * Either `text` for a model with the `data` that it was rendered from, or `json`, which serves as both.
 * `failed` marks a result that is itself bad news, such as exit code 1.
 */
export type ToolResult = ({ text: string; data?: Data } | { json: Data }) & {
  images?: Image[];
  failed?: boolean;
  /** What the call did, as data. The pipeline fills it in. */
  steps?: Step[];
};

export type ServiceName = keyof Services;

/** What a running tool can use. `Needs` are the services that it named in `access.services`. */
export interface ToolContext<Needs extends ServiceName = never> {
  caller: Caller;
  services: Pick<Services, Needs>;
  limits: Settings['limits'];
  /** Aborts, with a WheelhouseError as its reason, at the deadline, on cancellation and on a takeover. */
  signal: AbortSignal;
  /** In milliseconds since 1970. */
  deadline: number;
  /** The most that the reply's images may take together, in base64. Those past it are left out. */
  imageBytes: number;
  /** The intent as derived from the arguments, before the target is resolved. */
  intent: Intent;
  /** Checks a resolved intent against policy. Throws if it is denied or needs an approval; do not catch that. */
  authorize(intent: Intent): Promise<void>;
  /** Names the stored files that the call would send, so that its approval holds for those bytes alone. */
  bindFiles(files: readonly { sha256: string }[]): void;
  /** Adds facts to the call's journal entry. */
  note(facts: CallFacts): void;
  /** Reports a step that the tool has done. The steps of an action that `send` ran are reported already. */
  addStep(step: Step): void;
  /**
   * The call's browser, checked for ownership and control, and not woken. The first use settles which it is: the one
   * given here, else the one that `browser_id` names, else the caller's default.
   */
  browser(idOrName?: string): Promise<Browser>;
  /** For a call that from here on only waits: a takeover of its browser no longer ends it. */
  leaveBrowser(): void;
  /** Runs a command in that browser's worker, on the tab that `tab_id` or the caller's seat names. Wakes it. */
  send<Params extends z.ZodType, Result extends z.ZodType>(
    command: Command<Params, Result>,
    params: z.input<Params>,
  ): Promise<z.output<Result>>;
  /** Whether one of the caller's toolsets gives this capability. */
  can(capability: Capability): boolean;
  /** Whether the caller's role and toolsets let it call that tool. */
  mayCall(name: string): boolean;
  /** Another tool of the hub, if the name is known. */
  findTool(name: string): RegisteredTool | undefined;
  /** Runs another tool through the whole pipeline, under this call's deadline. Throws its error. */
  invoke(name: string, args: unknown, options?: { imageBytes: number }): Promise<ToolResult>;
}

interface Access<Args, Needs extends ServiceName> {
  /** The strongest effect that the tool can have. It determines the MCP annotations. */
  effect: Effect;
  /** For a tool that only reads with some arguments: what this call does. */
  effectOf?(args: Args): Effect;
  /** The minimum role. By default a viewer may make the calls that read, and an operator all. */
  role?: Role;
  /** If true, the tool is how an agent waits for a person: it works during a takeover, and with any token. */
  allowedDuringTakeover?: boolean;
  /** The hub's services that `run` receives. */
  services?: readonly Needs[];
}

interface PolicyTerms<Args> {
  /**
   * What policy judges.
   * - `arguments`: `intent`, before `run`.
   * - `target`: the real target. `run` finds it and calls `authorize`, or its worker command does.
   * - `input`: the same, for a tool that clicks, types or navigates. A rule on it also covers scripts and raw input.
   */
  checks: 'arguments' | 'target' | 'input';
  /** The intent as derived from the arguments. Only its `content` may hold typed text. */
  intent(args: Args): Intent;
  /** If true, the timeout restarts when the call is approved. The tool must reply with text. */
  resetTimeoutOnApproval?: boolean;
  /** If true, the tool only waits or calls other tools, so a call to it does not count as doing something else. */
  passive?: boolean;
}

interface Audit<Args> {
  /** The arguments that are safe to journal: none that can hold typed text or a stored value. */
  arguments: readonly string[];
  /** What every error of the call names in its details, such as a unit or a pid. */
  subject?(args: Args): Data;
  /** Sums up a call that has acted on several targets, given their names. By default the last one speaks for it. */
  summary?(targets: string[]): string;
}

export interface Tool<Args = Data, Needs extends ServiceName = ServiceName> {
  name: string;
  description: string;
  /** A flat object. Arguments that it does not name are refused. */
  input: z.ZodObject;
  /** `json` if results and errors are JSON objects with `success`. By default they are text. */
  format?: 'json';
  access: Access<Args, Needs>;
  policy: PolicyTerms<Args>;
  audit: Audit<Args>;
  run(args: Args, context: ToolContext<NoInfer<Needs>>): Promise<ToolResult>;
}

/** A tool as the registry holds it. */
export interface RegisteredTool extends Tool {
  /** The names of the toolsets that offer it. */
  toolsets: readonly string[];
  /** Set on an alias, which can be called but is in no list. Rules about that tool hold for the alias too. */
  aliasOf?: string;
}

export interface Toolset {
  name: string;
  /** A few words for the person who picks a token's toolsets. */
  description: string;
  /** If true, a token that names no toolsets has this one. */
  grantedByDefault?: boolean;
  /** The groups of HTTP routes that a token with this toolset may use too. */
  capabilities?: readonly Capability[];
  tools: readonly Tool[];
  /** Further tools, which differ from account to account. Each name begins with `prefix`. */
  accountTools?: {
    prefix: string;
    list(services: Services, accountId: string): Promise<Tool[]>;
    find(services: Services, accountId: string, name: string): Promise<Tool | undefined>;
  };
}

export function defineTool<Shape extends z.ZodRawShape, Needs extends ServiceName = never>(
  tool: Omit<Tool<z.output<z.ZodObject<Shape>>, Needs>, 'input'> & { input: Shape },
): Tool {
  // The pipeline calls a tool only with arguments that its own schema has parsed.
  return { ...tool, input: z.object(tool.input) } as Tool;
}

export const defineToolset = (toolset: Toolset): Toolset => toolset;

export const leastRole = ({ access }: Tool): Role =>
  access.role ?? (access.effect === 'read' || access.effectOf ? 'viewer' : 'operator');
