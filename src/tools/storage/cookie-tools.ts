import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { fence } from '../../base/untrusted.ts';
import { type Cookie, deleteCookies, listCookies, SAME_SITE, setCookie } from '../../protocol/commands/storage.ts';
import { trustedBrowser } from '../files/save-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

const name = z.string().max(4096);
const domain = z.string().min(1).max(255).optional();
const path = z.string().min(1).max(1024).optional();

function lineOf(cookie: Cookie, maxValue: number): string {
  const attributes = [
    `${cookie.name}=${shorten(cookie.value, maxValue)}`,
    `Domain=${cookie.domain}`,
    `Path=${cookie.path}`,
    cookie.expires > 0 && `Expires=${new Date(cookie.expires * 1000).toISOString().replace(/\.\d+/, '')}`,
    cookie.httpOnly && 'HttpOnly',
    cookie.secure && 'Secure',
    `SameSite=${cookie.sameSite}`,
  ];
  return attributes.filter(Boolean).join('; ');
}

const noSuchCookie = (given: string) =>
  new WheelhouseError('not_found', `There is no such cookie: ${JSON.stringify(shorten(given, 100))}.`, {
    next: 'browser_cookie_list shows the names, domains and paths.',
  });

export const cookieTools = [
  defineTool({
    name: 'browser_cookie_list',
    description: "The browser's cookies, for all sites unless narrowed. Long values are cut.",
    input: {
      domain: domain.describe('A part of the domain'),
      path: path.describe('The start of the path'),
      ...TAB_ARGUMENTS,
    },
    access: { effect: 'read', services: ['browsers'] },
    policy: { checks: 'target', intent: () => ({ sentence: 'Read cookies' }) },
    audit: { arguments: ['domain', 'path'] },
    async run({ domain, path }, context) {
      await trustedBrowser(context);
      const { cookies } = await context.send(listCookies, { domain, path });
      if (cookies.length === 0) return { text: 'No cookies.' };
      const lines = cookies.map((cookie) => lineOf(cookie, 200));
      return { text: `${counted(cookies.length, 'cookie')}:\n${fence(lines.join('\n'))}` };
    },
  }),

  defineTool({
    name: 'browser_cookie_get',
    description: 'Each cookie of this name, with its whole value.',
    input: { name, ...TAB_ARGUMENTS },
    access: { effect: 'read', services: ['browsers'] },
    policy: { checks: 'target', intent: () => ({ sentence: 'Read cookies' }) },
    audit: { arguments: ['name'] },
    async run({ name }, context) {
      await trustedBrowser(context);
      const { cookies } = await context.send(listCookies, { name });
      if (cookies.length === 0) throw noSuchCookie(name);
      return { text: fence(cookies.map((cookie) => lineOf(cookie, 5000)).join('\n')) };
    },
  }),

  defineTool({
    name: 'browser_cookie_set',
    description: 'Set a cookie.',
    input: {
      name,
      value: z.string().max(4096),
      domain: domain.describe("By default the tab's host; a leading dot takes in subdomains"),
      path,
      expires: z.number().optional().describe('Seconds since 1970'),
      httpOnly: z.boolean().optional(),
      secure: z.boolean().optional(),
      sameSite: z.enum(SAME_SITE).optional(),
      ...TAB_ARGUMENTS,
    },
    access: { effect: 'act' },
    policy: { checks: 'target', intent: () => ({ sentence: 'Set a cookie' }) },
    audit: { arguments: ['name', 'domain', 'path'] },
    async run(cookie, context) {
      const set = await context.send(setCookie, cookie);
      return { text: `Set the cookie ${JSON.stringify(cookie.name)} for ${set.domain}.` };
    },
  }),

  defineTool({
    name: 'browser_cookie_delete',
    description: 'Delete the cookies of this name, on all sites unless narrowed.',
    input: { name, domain, path, ...TAB_ARGUMENTS },
    access: { effect: 'destroy' },
    policy: { checks: 'target', intent: () => ({ sentence: 'Delete a cookie' }) },
    audit: { arguments: ['name', 'domain', 'path'] },
    async run({ name, domain, path }, context) {
      const { deleted } = await context.send(deleteCookies, { name, domain, path });
      if (deleted === 0) throw noSuchCookie(name);
      return { text: `Deleted ${counted(deleted, 'cookie')}.` };
    },
  }),

  defineTool({
    name: 'browser_cookie_clear',
    description: 'Delete every cookie of every site, which signs the browser out.',
    input: TAB_ARGUMENTS,
    access: { effect: 'destroy' },
    policy: { checks: 'target', intent: () => ({ sentence: 'Delete all cookies' }) },
    audit: { arguments: [] },
    async run(_, context) {
      return { text: `Deleted ${counted((await context.send(deleteCookies, {})).deleted, 'cookie')}.` };
    },
  }),
];
