import { sql } from 'kysely';
import { WheelhouseError } from '../../base/errors.ts';
import { VERSION } from '../../base/installation.ts';
import { getSystem } from '../../protocol/api/admin.ts';
import { getHealth, getReadiness } from '../../protocol/api/transports.ts';
import type { Services } from '../../tools/services.ts';
import { DONE, type Route, route } from '../route.ts';

export function systemRoutes({ settings, store, browsers, publicUrl }: Services, isClosing: () => boolean): Route[] {
  return [
    route(getHealth, async () => DONE),
    route(getReadiness, async () => {
      if (isClosing()) throw new WheelhouseError('unavailable', 'The hub is shutting down.');
      await sql`select 1 from migrations limit 1`.execute(store.db).catch((cause) => {
        throw new WheelhouseError('unavailable', 'The store does not answer.', {
          next: 'Run `wheelhouse doctor`.',
          cause,
        });
      });
      return DONE;
    }),
    route(getSystem, async () => ({
      version: VERSION,
      public_url: publicUrl,
      runtime: settings.runtime,
      isolation: await browsers.runtime.isolation(),
    })),
  ];
}
