import { WheelhouseError } from '../../base/errors.ts';
import { addObservation, callVncTool, listVncTools } from '../../protocol/api/vnc.ts';
import { inputSchemaOf } from '../../tools/listing.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { vnc } from '../../tools/vnc/toolset.ts';
import { type Route, route } from '../route.ts';

export function vncRoutes({ screens }: Services, invoker: Invoker): Route[] {
  const names = vnc.tools.map((tool) => tool.name);

  return [
    route(listVncTools, async ({ caller }) => ({
      tools: invoker.registry.listFor(caller, [vnc.name]).map((tool) => ({
        name: tool.name,
        description: tool.description,
        inputSchema: inputSchemaOf(tool),
      })),
    })),

    route(callVncTool, async ({ caller, params, body, http }) => {
      if (!names.includes(params.tool)) {
        throw new WheelhouseError('not_found', 'The vnc toolset has no such tool.', {
          next: `Use ${names.join(', ')}.`,
        });
      }
      const outcome = await invoker.invoke({ caller, name: params.tool, args: body, signal: http.req.raw.signal });
      if ('error' in outcome) throw outcome.error;
      return 'json' in outcome.result ? outcome.result.json : outcome.result;
    }),

    route(addObservation, async ({ caller, params, body }) => {
      const screen = await screens.directory.find(caller, params.type, 'control');
      // What was posted stays under `data`, so that it cannot overwrite a field that the hub sets.
      const facts = { source: 'external', reported_by: caller.account.name, data: body.data };
      return { success: true as const, observation: await screens.observations.add(screen.id, body.type, facts) };
    }),
  ];
}
