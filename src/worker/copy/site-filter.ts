import { covers } from '../secrets/sites.ts';
import { bareDomain } from '../storage/cookies.ts';

/** A host with its subdomains, and maybe one port. */
function parseSite(site: string) {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/.exec(site) ?? [];
  return { host, port };
}

const related = (one: string, other: string) => covers(one, other) || covers(other, one);

export function hasOrigin(site: string, origin: string): boolean {
  const { host, port } = parseSite(site);
  const url = new URL(origin);
  const ownPort = url.port || (url.protocol === 'https:' ? '443' : '80');
  return covers(host, url.hostname) && (port === undefined || port === ownPort);
}

/** Cookies know no ports. One that is set for a parent domain, with a leading dot, is sent to the site too. */
export function hasCookie(site: string, { domain }: { domain: string }): boolean {
  return (domain.startsWith('.') ? related : covers)(parseSite(site).host, bareDomain(domain));
}

/** On any port, as the cookies that may repeat it are. */
export const hasSecret = (site: string, secret: { site: string }) =>
  related(parseSite(site).host, secret.site.replace(/:\d*$/, ''));
