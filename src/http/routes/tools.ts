import { callTool, listTools, listToolsets } from '../../protocol/api/tools.ts';
import { describeTool } from '../../tools/listing.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import { type Route, route } from '../route.ts';
import { toolReplyOf } from '../tool-reply.ts';

export function toolRoutes({ registry, invoke, listTools: toolsOf }: Invoker): Route[] {
  return [
    route(listTools, async ({ caller, query }) => ({
      tools: (await toolsOf(caller, query.tools ? registry.parseToolsets(query.tools) : undefined)).map((tool) => {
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
    route(callTool, async ({ caller, params, body, http }) => {
      const outcome = await invoke({ caller, name: params.name, args: body, signal: http.req.raw.signal });
      if ('error' in outcome) throw outcome.error;
      return toolReplyOf(outcome.result);
    }),
  ];
}
