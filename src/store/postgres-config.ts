import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type pg from 'pg';
import { systemCodeOf, WheelhouseError } from '../base/errors.ts';
import { parsePostgresUrl } from '../config/postgres-url.ts';

const CONNECT_TIMEOUT_S = 10;
const SOCKET_FOLDER = '/var/run/postgresql';

/** The file that a keyword names, or else libpq's default one if that exists. */
function readPem(named: string | undefined, defaultName: string): string | undefined {
  const path = named ?? join(homedir(), '.postgresql', defaultName);
  try {
    return named || existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  } catch (error) {
    throw new WheelhouseError(
      'failed_precondition',
      `${path}, for database_url, cannot be read (${systemCodeOf(error)}).`,
      {
        next: "Check the path, and that the hub's user may read it.",
      },
    );
  }
}

function tlsOptions(mode: string, host: string, keywords: Record<string, string | undefined>): ConnectionOptions {
  const { sslrootcert, sslcert, sslkey, sslpassword } = keywords;
  const ca = sslrootcert === 'system' ? undefined : readPem(sslrootcert, 'root.crt');
  const client = {
    cert: readPem(sslcert, 'postgresql.crt'),
    key: readPem(sslkey, 'postgresql.key'),
    passphrase: sslpassword,
  };
  // Without `host`, Node would check the certificate of an IP address against the name localhost.
  if (mode === 'verify-full' || (mode === 'verify-ca' && !ca)) return { ...client, ca, host };
  if (ca && mode !== 'no-verify') return { ...client, ca, checkServerIdentity: () => undefined };
  return { ...client, rejectUnauthorized: false };
}

/**
 * The ways to connect that a URL allows, in the order in which libpq tries them. node-postgres's own reading differs:
 * it takes `require` and `prefer` for `verify-full`, and never tries a second way.
 */
export function connectionConfigs(url: string, env = process.env): pg.ClientConfig[] {
  const fromEnv = {
    host: env.PGHOST,
    port: env.PGPORT,
    sslrootcert: env.PGSSLROOTCERT,
    sslcert: env.PGSSLCERT,
    sslkey: env.PGSSLKEY,
  };
  const keywords: Record<string, string | undefined> = { ...fromEnv, ...parsePostgresUrl(url) };
  const { hostaddr, dbname, connect_timeout, ssl, sslmode, ...passedOn } = keywords;
  const port = Number(keywords.port ?? 5432);
  const host = keywords.host ?? (existsSync(join(SOCKET_FOLDER, `.s.PGSQL.${port}`)) ? SOCKET_FOLDER : 'localhost');
  const plain = {
    ...passedOn,
    host: hostaddr ?? host,
    port,
    database: dbname,
    connectionTimeoutMillis: 1000 * Number(connect_timeout ?? CONNECT_TIMEOUT_S),
    ssl: false,
  };
  const implied =
    keywords.sslrootcert === 'system' ? 'verify-full' : ssl === 'true' || ssl === '1' ? 'require' : undefined;
  const mode = sslmode ?? implied ?? env.PGSSLMODE ?? 'prefer';
  if (mode === 'disable' || plain.host.startsWith('/')) return [plain];
  const encrypted = { ...plain, ssl: tlsOptions(mode, host, keywords) };
  return { allow: [plain, encrypted], prefer: [encrypted, plain] }[mode] ?? [encrypted];
}
