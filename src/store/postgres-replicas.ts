import { EventEmitter } from 'node:events';
import { Mutex } from 'async-mutex';
import pg from 'pg';
import { newId } from '../base/ids.ts';
import { createKeyedMutex } from '../base/keyed-mutex.ts';
import { backoffMs, pause } from '../base/waiting.ts';
import { cannotUse, explainLostQueries } from './postgres-outage.ts';
import type { Replicas } from './store.ts';

const CHANNEL = 'wheelhouse';
const RECONNECT_MS = 1000;
// With these the server notices within half a minute that a hub's machine is gone, and frees its locks.
const SET_UP = `set tcp_keepalives_idle = 10; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3;
  listen ${CHANNEL}`;
// A label is a shared lock. It is looked up, not tried, so that two who ask at once do not see each other.
const ADD_LABEL = 'select pg_advisory_lock_shared(hashtextextended($1, 0))';
const FIND_LABEL = `select 1 from pg_locks
  where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())
  and objsubid = 1 and ((classid::bigint << 32) | objid::bigint) = hashtextextended($1, 0)`;

/** Advisory locks and notifications, all on one connection of this process, whose end releases its locks. */
export function createPostgresReplicas(config: pg.ClientConfig): Replicas & { close(): Promise<void> } {
  const self = newId('hub');
  const topics = new EventEmitter().setMaxListeners(0);
  // Advisory locks are re-entrant within a session, so this process needs a mutex of its own too.
  const mutex = createKeyedMutex();
  const queries = new Mutex();
  const labels = new Set<string>();
  let session: Promise<pg.Client> | undefined;
  let closed = false;

  async function connect(): Promise<pg.Client> {
    const client = new pg.Client(config);
    client.on('error', () => undefined);
    client.on('notification', ({ payload }) => {
      const { from, topic, message } = JSON.parse(payload ?? '{}');
      if (from !== self) topics.emit(topic, message);
    });
    client.once('end', () => {
      session = undefined;
      // Reconnect now: a hub that only listens would otherwise never reconnect.
      setTimeout(() => closed || connected().catch(() => undefined), RECONNECT_MS).unref();
    });
    explainLostQueries(client, config);
    await client.connect().catch((cause) => {
      throw cannotUse(config, cause);
    });
    await client.query(SET_UP);
    for (const label of labels) await client.query(ADD_LABEL, [label]);
    return client;
  }

  function connected(): Promise<pg.Client> {
    if (closed) return Promise.reject(new Error('The store is closed.'));
    session ??= connect();
    return session;
  }

  const query = (client: pg.Client, text: string, values: string[]) =>
    queries.runExclusive(() => client.query(text, values));

  async function lock(key: string): Promise<pg.Client> {
    // Poll, because a blocking wait on the shared connection would hold up every other key.
    for (let tries = 1; ; tries += 1) {
      const client = await connected();
      const { rows } = await query(client, 'select pg_try_advisory_lock(hashtextextended($1, 0)) as taken', [key]);
      if (rows[0].taken) return client;
      await pause(backoffMs(tries, 5, 200));
    }
  }

  return {
    exclusively: (key, work) =>
      mutex.run(key, async () => {
        const client = await lock(key);
        try {
          return await work();
        } finally {
          // If this fails the connection has gone, and the lock with it.
          await query(client, 'select pg_advisory_unlock(hashtextextended($1, 0))', [key]).catch(() => undefined);
        }
      }),

    publish(topic, message) {
      connected()
        .then((client) =>
          query(client, 'select pg_notify($1, $2)', [CHANNEL, JSON.stringify({ from: self, topic, message })]),
        )
        .catch(() => undefined);
    },

    subscribe(topic, listener) {
      topics.on(topic, listener);
      return () => void topics.off(topic, listener);
    },

    async addLabel(label) {
      labels.add(label);
      await query(await connected(), ADD_LABEL, [label]);
    },

    anyHasLabel: async (label) => (await query(await connected(), FIND_LABEL, [label])).rows.length > 0,

    async close() {
      closed = true;
      const client = await session?.catch(() => undefined);
      await queries.waitForUnlock();
      await client?.end();
    },
  };
}
