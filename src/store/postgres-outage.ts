import type pg from 'pg';
import { messageOf, systemCodeOf } from '../base/errors.ts';
import { storeUnavailable } from '../base/outage.ts';

// A broken connection, by the system's code or the server's, and a server that is shutting down or starting.
const LOST_CODE = /^(EPIPE|ECONN\w+|ETIMEDOUT|E\w+UNREACH|08\w{3}|57P0[1-3])$/;
// The driver gives these no code.
const LOST_MESSAGE = /^Connection terminated|is not queryable$/;

const TLS_ADVICE =
  "Check sslmode in database_url. To verify a private certificate, name its authority's file with sslrootcert=.";

export function cannotUse({ host, port, database = '' }: pg.ClientConfig, cause: unknown): Error {
  const why = messageOf(cause) || systemCodeOf(cause);
  const message = `The store, PostgreSQL at ${host}:${port}/${database}, cannot be used: ${why}.`;
  return storeUnavailable(message, /certificate|SSL|encryption/.test(why ?? '') ? TLS_ADVICE : undefined);
}

/** Makes a query that loses its connection fail with the same error as one that cannot connect. */
export function explainLostQueries(client: pg.ClientBase, config: pg.ClientConfig): void {
  const query: (...args: unknown[]) => Promise<unknown> = client.query.bind(client) as never;
  client.query = ((...args: unknown[]) =>
    query(...args).catch((error) => {
      const lost = LOST_CODE.test(systemCodeOf(error) ?? '') || LOST_MESSAGE.test(messageOf(error));
      throw lost ? cannotUse(config, error) : error;
    })) as typeof client.query;
}
