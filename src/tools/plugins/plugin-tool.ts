import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { MAX_CONTENT_CHARACTERS } from '../../protocol/intent.ts';
import { inputSchemaOf } from '../listing.ts';
import type { Tool, ToolContext, ToolResult } from '../tool.ts';
import type { PluginContext, PluginTool } from './plugin.js';

function inputOf({ name, input = { type: 'object' } }: PluginTool): z.ZodObject {
  const schema = input instanceof z.ZodType ? input : z.fromJSONSchema(input as z.core.JSONSchema.JSONSchema);
  if (schema instanceof z.ZodObject) return schema;
  throw new Error(`The input of ${name} must be a JSON Schema of type "object", or a zod object.`);
}

function toResult(value: unknown): ToolResult {
  if (value === undefined || typeof value === 'string') return { text: value ?? 'Done.' };
  // Converted here, so that a cycle or a BigInt fails this call and not its transport.
  const text = JSON.stringify(value);
  const data = JSON.parse(text);
  return { text, data: data?.constructor === Object ? data : { value: data } };
}

/** The caller cannot see which of the plug-in's calls ran, and repeating the tool would run them all again. */
function explain(thrown: unknown, name: string, actionsDone: number): WheelhouseError {
  const error =
    thrown instanceof WheelhouseError
      ? thrown
      : new WheelhouseError('failed_precondition', `${name} failed: ${shorten(messageOf(thrown), 2000)}`, {
          next: "If the arguments are right, tell the hub's admin, who installed this tool.",
        });
  if (actionsDone === 0) return error;
  return new WheelhouseError(
    error.code,
    `${error.message} ${name} had already done ${counted(actionsDone, 'action')}.`,
    {
      next: `${error.next ?? ''} Repeating ${name} starts it from the beginning, so first check what it has done.`.trim(),
      details: { ...error.details, actions_done: actionsDone },
    },
  );
}

async function runPlugin(tool: PluginTool, args: Record<string, unknown>, context: ToolContext): Promise<ToolResult> {
  const ended = new AbortController();
  const signal = AbortSignal.any([context.signal, ended.signal]);
  let actionsDone = 0;

  const call: PluginContext['call'] = async (name, callArgs = {}) => {
    // Otherwise a timer that the plug-in left behind could go on acting as the caller.
    signal.throwIfAborted();
    const result = await context.invoke(name, callArgs);
    const { effect, effectOf } = context.findTool(name)?.access ?? {};
    if ((effectOf?.(callArgs) ?? effect) !== 'read') actionsDone += 1;
    const text = 'text' in result ? result.text : JSON.stringify(result.json);
    if (result.failed) throw new WheelhouseError('failed_precondition', text);
    return { text, data: 'json' in result ? result.json : (result.data ?? {}) };
  };

  try {
    return toResult(await tool.run(args, { call, signal }));
  } catch (thrown) {
    throw explain(thrown, tool.name, actionsDone);
  } finally {
    ended.abort(new WheelhouseError('failed_precondition', `The call to ${tool.name} has ended.`));
  }
}

/** Throws if the tool's input is no schema that clients can be given. */
export function toTool(tool: PluginTool): Tool {
  const adapted: Tool = {
    name: tool.name,
    description: tool.description,
    input: inputOf(tool),
    access: { effect: tool.effect },
    policy: {
      checks: 'arguments',
      // Any argument may be a secret, so they are shown to whoever approves, and never journalled.
      intent: (args) => ({
        sentence: `Run ${tool.name}`,
        content: shorten(JSON.stringify(args), MAX_CONTENT_CHARACTERS),
      }),
    },
    audit: { arguments: [] },
    run: (args, context) => runPlugin(tool, args, context),
  };
  inputSchemaOf(adapted);
  return adapted;
}
