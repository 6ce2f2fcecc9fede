import {
  Kysely,
  type KyselyPlugin,
  OperationNodeTransformer,
  PostgresDialect,
  type PrimitiveValueListNode,
  type ValueNode,
} from 'kysely';
import pg from 'pg';
import { cannotUse, explainLostQueries } from './postgres-outage.ts';
import { createPostgresReplicas } from './postgres-replicas.ts';
import { createPrepare } from './prepared.ts';
import type { Database, Store } from './store.ts';

const CONNECT_TIMEOUT_MS = 10_000;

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

function configOf(connectionString: string): pg.ClientConfig {
  const { INT8, NUMERIC } = pg.types.builtins;
  const types = new pg.TypeOverrides();
  // Times, sizes and sums all fit a double, and SQLite gives them as numbers.
  for (const type of [INT8, NUMERIC]) types.setTypeParser(type, Number);
  return {
    connectionString,
    types,
    fallback_application_name: 'wheelhouse',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

export async function openPostgresStore(url: string): Promise<Store> {
  const config = configOf(url);
  const pool = new pg.Pool(config);
  // A connection that breaks fails its own query, if it has one, and the pool makes another.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  pool.on('connect', (client) => explainLostQueries(client, config));
  const connect = () =>
    pool.connect().catch((cause) => {
      throw cannotUse(config, cause);
    });
  (await connect()).release();
  const dialect = new PostgresDialect({ pool: { connect, end: () => pool.end() } });
  const db: Database = new Kysely({ dialect, plugins: [replaceNul] });
  const replicas = createPostgresReplicas(config);
  return {
    db,
    prepare: createPrepare(db, withoutNul),
    dialect: 'postgres',
    replicas,
    async close() {
      await replicas.close();
      await db.destroy();
      if (!pool.ending) await pool.end();
    },
  };
}
