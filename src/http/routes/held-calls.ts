import { cancelHeldCall, getHeldCall, startHeldCall } from '../../protocol/api/tools.ts';
import type { Invoker } from '../../tools/pipeline/invoke.ts';
import type { Services } from '../../tools/services.ts';
import { createHeldCalls } from '../held-calls.ts';
import { DONE, type Route, route } from '../route.ts';
import { toolReplyOf } from '../tool-reply.ts';

export function heldCallRoutes(services: Services, invoker: Invoker): Route[] {
  const heldCalls = createHeldCalls(services, invoker);
  return [
    route(startHeldCall, async ({ caller, body, http }) => {
      const ended = await heldCalls.start({ caller, name: body.tool, args: body.arguments }, http.req.raw.signal);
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
