import { hostname, networkInterfaces } from 'node:os';
import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { Settings } from '../config/settings.ts';

// DNS rebinding cannot produce these host names, so they are safe on any port, such as an SSH tunnel's.
const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

const parseHost = (host: string) => (/^[^/\\@?#\s]+$/.test(host) ? URL.parse(`http://${host}`) : null);

function ownNames({ host }: Settings): string[] {
  if (host !== '0.0.0.0' && host !== '::') return [host.includes(':') ? `[${host}]` : host.toLowerCase()];
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return [
    hostname().toLowerCase(),
    ...addresses.map(({ address, family }) => (family === 'IPv6' ? `[${address}]` : address)),
  ];
}

/** Keeps other sites out: by Host against DNS rebinding, and by Origin against requests made with a person's cookie. */
export function createOriginCheck(settings: Settings, publicUrl: string): (headers: Headers) => void {
  const named = [new URL(publicUrl).host, ...settings.allowed_hosts].flatMap((host) => parseHost(host) ?? []);

  function isOurs(host: URL): boolean {
    if (LOOPBACK_NAMES.includes(host.hostname)) return true;
    if (named.some(({ hostname, port }) => hostname === host.hostname && (port === '' || port === host.port)))
      return true;
    return ownNames(settings).includes(host.hostname);
  }

  return (headers) => {
    const written = headers.get('host') ?? '';
    const host = parseHost(written);
    if (!host || !isOurs(host)) {
      throw new WheelhouseError(
        'permission_denied',
        `This hub does not answer to ${JSON.stringify(shorten(written, 100))}.`,
        {
          next: 'If that is its address, start it with --public-url, or add the name to allowed_hosts.',
        },
      );
    }
    const origin = headers.get('origin');
    // Whole origins: another port of the same host is another site.
    if (origin === null || [publicUrl, `http://${written}`, `https://${written}`].includes(origin)) return;
    throw new WheelhouseError('permission_denied', 'Requests from pages of other sites are refused.', {
      next: `Open the dashboard at ${publicUrl}, or call from a program, which sends no Origin.`,
    });
  };
}
