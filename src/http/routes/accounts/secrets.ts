import { listSecrets, putSecret, removeSecret } from '../../../protocol/api/secrets.ts';
import type { Services } from '../../../tools/services.ts';
import { DONE, type Route, route } from '../../route.ts';

export function secretRoutes({ accounts: { secrets } }: Services): Route[] {
  return [
    route(listSecrets, ({ caller, query }) => secrets.list(caller.account, query)),
    route(putSecret, ({ caller, params, body }) => secrets.put(caller, params.name, body)),

    route(removeSecret, async ({ caller, params }) => {
      await secrets.remove(caller, params.name);
      return DONE;
    }),
  ];
}
