import { listSecrets, putSecret, removeSecret } from '../../../protocol/api/secrets.ts';
import { type Route, route } from '../../route.ts';
import type { AccountServices } from './requests.ts';
import { DONE } from './requests.ts';

export function secretRoutes({ accounts: { secrets } }: AccountServices): Route[] {
  return [
    route(listSecrets, ({ caller, query }) => secrets.list(caller.account, query)),
    route(putSecret, ({ caller, params, body }) => secrets.put(caller, params.name, body)),

    route(removeSecret, async ({ caller, params }) => {
      await secrets.remove(caller, params.name);
      return DONE;
    }),
  ];
}
