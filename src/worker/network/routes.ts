import type { BrowserContext, Route } from 'playwright-core';
import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import {
  addRoute,
  listRoutes,
  type RouteRule,
  removeRoutes,
  routeRuleSchema,
  setOffline,
} from '../../protocol/commands/network.ts';
import type { Intent } from '../../protocol/intent.ts';
import { createRouteGuard } from '../secrets/routes.ts';
import type { Feature } from '../session/feature.ts';
import { profileFile } from '../session/profile-file.ts';

const MAX_ROUTES = 100;

const savedSchema = z.object({ rules: z.array(routeRuleSchema), offline: z.boolean() });

interface ActiveRoute {
  rule: RouteRule;
  hits: number;
  handler(route: Route): Promise<void>;
}

function follow({ answer, headers, removeHeaders }: RouteRule, route: Route): Promise<void> {
  if (answer) return route.fulfill({ ...answer, headers });
  const kept = Object.entries(route.request().headers()).filter(([name]) => !removeHeaders.includes(name));
  // Not `continue`, so that earlier routes for the same address still apply.
  return route.fallback({ headers: { ...Object.fromEntries(kept), ...headers } });
}

/** Header values are left out: they are often credentials. */
function describe({ rule: { pattern, answer, headers, removeHeaders }, hits }: ActiveRoute): string {
  const effects = [
    answer && `answers ${answer.status} with ${JSON.stringify(shorten(answer.body, 60))}`,
    Object.keys(headers).length > 0 && `sets ${Object.keys(headers).join(', ')}`,
    removeHeaders.length > 0 && `removes ${removeHeaders.join(', ')}`,
  ];
  return `${pattern} ${effects.filter(Boolean).join(', ')} (${counted(hits, 'request')} so far)`;
}

function intentOf({ pattern, answer, headers, removeHeaders }: RouteRule): Intent {
  const head = [
    answer ? `Answer with status ${answer.status}` : 'Send on',
    ...(answer?.contentType ? [`content-type: ${answer.contentType}`] : []),
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    ...removeHeaders.map((name) => `without ${name}`),
  ].join('\n');
  const content = answer?.body ? `${head}\n\n${answer.body}` : head;
  return {
    sentence: `Route requests for ${pattern}`,
    content,
    concealed: Object.keys(headers).length > 0,
    rawAccessTo: 'any_page',
  };
}

/** Mocked answers, changed headers and going offline. Each holds for every tab that shares the caller's cookies. */
export const routes: Feature = async (session) => {
  const { context: defaultContext, host, notices, tabs, onTab } = session;
  const mayRoute = createRouteGuard(session);
  const active = new WeakMap<BrowserContext, ActiveRoute[]>();
  const routesOf = (context: BrowserContext) => active.get(context) ?? [];
  const file = profileFile(host, 'routes', savedSchema);
  const saved = file.read() ?? { rules: [], offline: false };
  let isOffline = saved.offline;
  const save = () => file.write({ rules: routesOf(defaultContext).map(({ rule }) => rule), offline: isOffline });

  async function add(context: BrowserContext, rule: RouteRule): Promise<void> {
    const added: ActiveRoute = {
      rule,
      hits: 0,
      async handler(route) {
        // A request that was meant to be mocked must not reach the real site in its place.
        if (!mayRoute(route.request())) return (rule.answer ? route.abort() : route.fallback()).catch(() => {});
        added.hits += 1;
        await follow(rule, route).catch(() => route.abort().catch(() => {}));
      },
    };
    try {
      await context.route(rule.pattern, added.handler);
    } catch (error) {
      await context.unroute(rule.pattern, added.handler).catch(() => {});
      throw new WheelhouseError('invalid_argument', shorten(messageOf(error).replace(/^\S+\.route: /, ''), 300), {
        next: 'Use a pattern such as **/api/users or **/*.{png,jpg}.',
      });
    }
    active.set(context, [...routesOf(context), added]);
  }

  for (const rule of saved.rules) await add(defaultContext, rule);
  if (isOffline) {
    await defaultContext.setOffline(true);
    notices.add('The browser is still offline, as browser_network_state_set left it.');
  }

  tabs.onOpened((tab) => routesOf(tab.page.context()).length > 0 && tab.requests.watchRequestStarts(tab.cdp));

  // None of these needs the page, or should move its tab to the front.
  const options = <Params>(sentence: (params: Params) => string) =>
    ({ use: 'read', immediate: true, intent: (params: Params) => ({ sentence: sentence(params) }) }) as const;

  return [
    onTab(addRoute, { use: 'read', immediate: true, intent: intentOf }, async (rule, { tab }) => {
      const context = tab.page.context();
      if (routesOf(context).length >= MAX_ROUTES) {
        throw new WheelhouseError('resource_exhausted', `A browser holds at most ${MAX_ROUTES} routes.`, {
          next: 'Remove some with browser_unroute.',
        });
      }
      await add(context, rule);
      save();
      for (const each of tabs.list())
        if (each.page.context() === context) void each.requests.watchRequestStarts(each.cdp);
      return {};
    }),

    onTab(
      listRoutes,
      options(() => 'List routes'),
      async (_, { tab }) => ({ lines: routesOf(tab.page.context()).map(describe) }),
    ),

    onTab(
      removeRoutes,
      options(({ pattern }) => `Remove ${pattern ? `the routes for ${pattern}` : 'all routes'}`),
      async ({ pattern }, { tab }) => {
        const context = tab.page.context();
        const removed = routesOf(context).filter(({ rule }) => pattern === undefined || rule.pattern === pattern);
        const left = routesOf(context).filter((route) => !removed.includes(route));
        active.set(context, left);
        for (const { rule, handler } of removed) await context.unroute(rule.pattern, handler);
        save();
        return { removed: removed.length };
      },
    ),

    onTab(
      setOffline,
      options(({ offline }) => `Go ${offline ? 'offline' : 'online'}`),
      async ({ offline }, { tab }) => {
        await tab.page.context().setOffline(offline);
        if (!tab.isolatedContext) isOffline = offline;
        save();
        return {};
      },
    ),
  ];
};
