/** The site of every page that has no host, such as a `data:` page. */
const NO_HOST = 'null';

function hostAndPort(address: string): { hostname: string; port: string } | undefined {
  // The origin of a `blob:` address is that of the page that made it.
  return URL.parse(URL.parse(address)?.origin ?? '') ?? undefined;
}

/**
 * Where a secret belongs, as `host:port`. Given the registrable `domain` that Chromium reports, it is the whole domain,
 * so a password typed at `login.example.com` is also masked at `app.example.com`.
 */
export function siteOf(address: string, domain = ''): string {
  const url = hostAndPort(address);
  if (!url) return NO_HOST;
  return `${domain && url.hostname.endsWith(`.${domain}`) ? domain : url.hostname}:${url.port}`;
}

/** `inner` is `site` itself or one of its subdomains. */
export const covers = (site: string, inner: string) => inner === site || inner.endsWith(`.${site}`);
