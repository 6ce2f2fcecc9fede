// The types of a plug-in, which the package exports. They must not import anything.

export interface PluginContext {
  /**
   * Runs another tool as the same caller, through roles, policy, approvals and the journal. It rejects with an error
   * that has a `code`, such as `not_found`.
   */
  call(tool: string, args?: Record<string, unknown>): Promise<PluginCallResult>;
  /** Aborts when the call times out or is cancelled. */
  signal: AbortSignal;
}

export interface PluginCallResult {
  /** The reply that an agent would get. */
  text: string;
  /** The same result as data, as `POST /api/tools/NAME` returns it. */
  data: Record<string, unknown>;
}

export interface PluginTool<Args = Record<string, unknown>> {
  /** Lower-case letters, digits and underscores. */
  name: string;
  description: string;
  /** `read` is open to viewers and read-only tokens. `destroy` can remove or overwrite something. */
  effect: 'read' | 'act' | 'destroy';
  /** A JSON Schema of type `object`, or a zod 4 object. Without it, the tool takes no arguments. */
  input?: object;
  /** A string is the reply's text. Anything else is returned as JSON. */
  run(args: Args, context: PluginContext): unknown;
}

/** A plug-in module's default export. */
export interface Plugin {
  /** The toolset's name, which a token must list to use it. */
  name: string;
  description?: string;
  tools: PluginTool[];
}
