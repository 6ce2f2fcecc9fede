import type { z } from 'zod';
import { text } from './values.ts';

// libpq's grammar. It is wider than a web address's, in which a user needs a host and `+` is a space.
const GRAMMAR =
  /^postgres(?:ql)?:\/\/(?:([^:/?]*)(?::([^/]*))?@)?(\[[^\]]*\]|[^:/?]*)(?::([^/?]*))?(?:\/([^?]*))?(?:\?(.*))?$/;

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];

/** The keywords that a URL sets, by libpq's names. Undefined if it is no such URL. */
export function parsePostgresUrl(url: string): Record<string, string> | undefined {
  const [matched, user, password, host, port, dbname, query = ''] = GRAMMAR.exec(url) ?? [];
  if (!matched) return undefined;
  const parts = Object.entries({ user, password, host: host?.replace(/^\[|\]$/g, ''), port, dbname });
  const parameters = query.split('&').map((pair) => pair.split(/=(.*)/s));
  try {
    return Object.fromEntries(
      [...parts, ...parameters].flatMap(([key, value]) => (value ? [[key, decodeURIComponent(value)]] : [])),
    );
  } catch {
    return undefined;
  }
}

function problemOf(url: string): string | undefined {
  const keywords = parsePostgresUrl(url);
  const { host = '', port = '5432', sslmode } = keywords ?? {};
  if (`${host}${port}`.includes(',')) return 'Name one host. For failover, use an address that follows the primary';
  if (!keywords || !/^\d{1,5}$/.test(port)) {
    return 'Use postgres://USER:PASSWORD@HOST/DATABASE, with characters such as / and % in the password percent-encoded';
  }
  // `no-verify` is node-postgres's own name for `require`.
  if (sslmode && ![...SSL_MODES, 'no-verify'].includes(sslmode))
    return `Use one of ${SSL_MODES.join(', ')} for sslmode`;
  return undefined;
}

export const postgresUrl: z.ZodString = text.check(({ value, issues }) => {
  const message = problemOf(value);
  if (message) issues.push({ code: 'custom', message, input: value });
});
