import { callTool, listTools } from '../../protocol/api/tools.ts';
import type { Invoker } from '../../tools/invoke.ts';
import { inputSchemaOf, parseToolsets, toolsFor } from '../../tools/listing.ts';
import { type Route, route } from '../route.ts';

export function toolRoutes(invoker: Invoker): Route[] {
  return [
    route(listTools, async ({ caller, query }) => ({
      tools: toolsFor(invoker.catalogue, caller, query.tools ? parseToolsets(query.tools) : caller.toolsets).map(
        (tool) => ({
          name: tool.name,
          description: tool.description,
          toolsets: [...tool.toolsets],
          effect: tool.effect,
          input_schema: inputSchemaOf(tool),
        }),
      ),
    })),
    route(callTool, async ({ caller, params, body, http }) => {
      const outcome = await invoker.invoke({ caller, name: params.name, args: body, signal: http.req.raw.signal });
      if ('error' in outcome) throw outcome.error;
      const { result } = outcome;
      return {
        success: !result.failed,
        ...('text' in result ? { text: result.text } : { result: result.json }),
        images: result.images?.map(({ mimeType, base64 }) => ({ mime_type: mimeType, base64 })),
      };
    }),
  ];
}
