import {
  Kysely,
  type KyselyPlugin,
  OperationNodeTransformer,
  PostgresDialect,
  type PrimitiveValueListNode,
  type ValueNode,
} from 'kysely';
import pg from 'pg';
import { messageOf } from '../base/errors.ts';
import { connectionConfigs } from './postgres-config.ts';
import { cannotUse, explainLostQueries } from './postgres-outage.ts';
import { createPostgresReplicas } from './postgres-replicas.ts';
import type { Database, Store } from './store.ts';

// Text from a page or an agent may hold a NUL, which SQLite stores and PostgreSQL refuses.
const withoutNul = (value: unknown) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value);

class NulReplacer extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return { ...node, value: withoutNul(node.value) };
  }
  protected override transformPrimitiveValueList(node: PrimitiveValueListNode): PrimitiveValueListNode {
    return { ...node, values: node.values.map(withoutNul) };
  }
}

const replacer = new NulReplacer();
const replaceNul: KyselyPlugin = {
  transformQuery: ({ node }) => replacer.transformNode(node),
  transformResult: async ({ result }) => result,
};

function withOurOptions(config: pg.ClientConfig): pg.ClientConfig {
  const { INT8, NUMERIC } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  // Times, sizes and sums all fit a double, and SQLite gives them as numbers.
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  return {
    ...config,
    types,
    fallback_application_name: 'wheelhouse',
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** The first way to connect that works. It then holds for as long as the store is open. */
async function firstWorking(configs: pg.ClientConfig[]): Promise<pg.ClientConfig> {
  let failure: unknown;
  for (const config of configs) {
    const client = new pg.Client(config).on('error', () => undefined);
    try {
      await client.connect();
      return config;
    } catch (cause) {
      failure = cannotUse(config, cause);
      // A second try would only double the wait.
      if (/timeout/.test(messageOf(cause))) break;
    } finally {
      void client.end().catch(() => undefined);
    }
  }
  throw failure;
}

export async function openPostgresStore(url: string): Promise<Store> {
  const config = await firstWorking(connectionConfigs(url).map(withOurOptions));
  const pool = new pg.Pool(config);
  // A connection that breaks fails its own query, if it has one, and the pool makes another.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  pool.on('connect', (client) => explainLostQueries(client, config));
  const connect = () =>
    pool.connect().catch((cause) => {
      throw cannotUse(config, cause);
    });
  const dialect = new PostgresDialect({ pool: { connect, end: () => pool.end() } });
  const db: Database = new Kysely({ dialect, plugins: [replaceNul] });
  const replicas = createPostgresReplicas(config);
  return {
    db,
    dialect: 'postgres',
    replicas,
    async close() {
      await replicas.close();
      await db.destroy();
      if (!pool.ending) await pool.end();
    },
  };
}
