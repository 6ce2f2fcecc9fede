import { WheelhouseError } from '../../base/errors.ts';
import { type Cookie, deleteCookies, listCookies, setCookie } from '../../protocol/commands/storage.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';

export const bareDomain = (domain: string) => domain.replace(/^\./, '').toLowerCase();

function refusedCookie(): WheelhouseError {
  return new WheelhouseError('invalid_argument', 'The browser refused this cookie.', {
    next:
      'Its name and value take at most 4,096 bytes, with no semicolon or line break. `sameSite` None, and a name ' +
      'that starts with __Secure- or __Host-, need `secure`. `expires` is in seconds since 1970, in the future.',
  });
}

export const cookies: Feature = ({ onTab }) => [
  onTab(
    listCookies,
    { use: 'read', immediate: true, intent: () => ({ sentence: 'Read cookies' }) },
    async ({ name, domain, path }, { tab }) => {
      const matches = (cookie: Cookie) =>
        (name === undefined || cookie.name === name) &&
        (domain === undefined || cookie.domain.includes(bareDomain(domain))) &&
        (path === undefined || cookie.path.startsWith(path));
      return { cookies: (await tab.page.context().cookies()).filter(matches) };
    },
  ),

  onTab(setCookie, { use: 'read', immediate: true }, async (given, { tab, authorize }) => {
    const here = urlOf(tab);
    const domain = given.domain ?? (/^https?:/.test(here) ? new URL(here).hostname : undefined);
    if (!domain) {
      throw new WheelhouseError('invalid_argument', 'This tab shows no site for the cookie to belong to.', {
        next: 'Give `domain`, or open the site first.',
      });
    }
    const url = given.domain ? `https://${bareDomain(domain)}/` : here;
    const sentence = `Set the cookie ${JSON.stringify(given.name)} for ${domain}`;
    await authorize({ sentence, url, content: JSON.stringify(given, null, 2), concealed: true });
    const context = tab.page.context();
    await context
      .addCookies([{ ...given, domain, path: given.path ?? '/' }])
      .catch(() => Promise.reject(refusedCookie()));
    // Chromium silently drops some cookies.
    const isIt = (cookie: Cookie) =>
      cookie.name === given.name && cookie.value === given.value && bareDomain(cookie.domain) === bareDomain(domain);
    if (!(await context.cookies()).some(isIt)) throw refusedCookie();
    return { domain };
  }),

  onTab(
    deleteCookies,
    {
      use: 'read',
      immediate: true,
      intent: ({ name }) => ({ sentence: name === undefined ? 'Delete all cookies' : `Delete the cookie "${name}"` }),
    },
    async ({ name, domain, path }, { tab }) => {
      const context = tab.page.context();
      const doomed = (await context.cookies()).filter(
        (cookie) =>
          (name === undefined || cookie.name === name) &&
          (domain === undefined || bareDomain(cookie.domain) === bareDomain(domain)) &&
          (path === undefined || cookie.path === path),
      );
      if (name === undefined) await context.clearCookies();
      else await context.addCookies(doomed.map((cookie) => ({ ...cookie, expires: 1 })));
      return { deleted: doomed.length };
    },
  ),
];
