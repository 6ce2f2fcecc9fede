import type pg from 'pg';
import { messageOf, systemCodeOf } from '../base/errors.ts';
import { storeIsAway } from '../base/outage.ts';

// A broken connection, by the system's code or the server's, and a server that is shutting down or starting.
const LOST_CODE = /^(EPIPE|ECONN\w+|ETIMEDOUT|E\w+UNREACH|08\w{3}|57P0[1-3])$/;
// The driver gives these no code.
const LOST_MESSAGE = /^Connection terminated|is not queryable$/;

export function cannotUse({ connectionString = '' }: pg.ClientConfig, cause: unknown): Error {
  const { host, pathname } = new URL(connectionString);
  const why = messageOf(cause) || systemCodeOf(cause);
  return storeIsAway(`The store, PostgreSQL at ${host}${pathname}, cannot be used: ${why}.`);
}

/** Has a query that loses its connection fail as one does that finds none. */
export function explainLostQueries(client: pg.ClientBase, config: pg.ClientConfig): void {
  const query: (...args: unknown[]) => Promise<unknown> = client.query.bind(client) as never;
  client.query = ((...args: unknown[]) =>
    query(...args).catch((error) => {
      const lost = LOST_CODE.test(systemCodeOf(error) ?? '') || LOST_MESSAGE.test(messageOf(error));
      throw lost ? cannotUse(config, error) : error;
    })) as typeof client.query;
}
