import { parseInput } from '../../accounts/parse-input.ts';
import { exposedPortSchema, exposePorts, listExposedPorts, releaseExposedPort } from '../../protocol/api/expose.ts';
import type { Services } from '../../tools/services.ts';
import { DONE, type Route, route, upgradeRoute } from '../route.ts';

export function exposeRoutes({ egress, exposedPorts, rateLimits }: Services): Route[] {
  return [
    upgradeRoute(exposePorts, async ({ caller, query, request, head }) => {
      await rateLimits.takeCall(caller.account.id);
      for (const port of query.ports) egress.checkExposable({ host: 'localhost', port });
      await exposedPorts.accept(caller, query, request, head);
    }),

    route(listExposedPorts, async ({ caller }) => ({ items: await exposedPorts.list(caller) })),

    route(releaseExposedPort, async ({ caller, params }) => {
      await exposedPorts.release(caller, parseInput(exposedPortSchema, params.port, 'port'));
      return DONE;
    }),
  ];
}
