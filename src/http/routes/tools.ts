import { callTool, cancelHeldCall, getHeldCall, listTools, listToolsets } from '../../protocol/api/tools.ts';
import { describeTool } from '../../tools/listing.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { createHeldCalls } from '../held-calls.ts';
import { DONE, type Route, route } from '../route.ts';
import { toolReplyOf } from '../tool-reply.ts';

export function toolRoutes(services: Services, invoker: Invoker): Route[] {
  const { registry, invoke } = invoker;
  const heldCalls = createHeldCalls(services, invoker);
  return [
    route(listTools, async ({ caller, query }) => ({
      tools: registry.listFor(caller, query.tools ? registry.parseToolsets(query.tools) : undefined).map((tool) => {
        const { name, description, toolsets } = tool;
        const { effect, inputSchema } = describeTool(tool, caller);
        return { name, description, toolsets: [...toolsets], effect, input_schema: inputSchema };
      }),
    })),
    route(listToolsets, async () => ({
      toolsets: registry.toolsets.map(({ name, description, grantedByDefault = false }) => ({
        name,
        description,
        granted_by_default: grantedByDefault,
      })),
    })),
    route(callTool, async ({ caller, params, query, body, http }) => {
      const invocation = { caller, name: params.name, args: body };
      const { signal } = http.req.raw;
      const ended = await (query.when_held === 'run_later'
        ? heldCalls.start(invocation, signal)
        : invoke({ ...invocation, signal }));
      if ('error' in ended) throw ended.error;
      return toolReplyOf(ended.result);
    }),
    route(getHeldCall, ({ caller, params }) => heldCalls.read(caller, params.id)),
    route(cancelHeldCall, async ({ caller, params }) => {
      await heldCalls.cancel(caller, params.id);
      return DONE;
    }),
  ];
}
