import { z } from 'zod';
import { defineCommand } from '../command.ts';

export const routeRuleSchema = z.object({
  pattern: z.string(),
  /** The answer to give. Without one, the request goes out with its headers changed. */
  answer: z.object({ status: z.number(), body: z.string(), contentType: z.string().optional() }).optional(),
  headers: z.record(z.string(), z.string()),
  removeHeaders: z.array(z.string()),
});
export type RouteRule = z.infer<typeof routeRuleSchema>;

export const addRoute = defineCommand({ name: 'network.route', params: routeRuleSchema, result: z.object({}) });

export const listRoutes = defineCommand({
  name: 'network.routes',
  params: z.object({}),
  result: z.object({ lines: z.array(z.string()) }),
});

export const removeRoutes = defineCommand({
  name: 'network.unroute',
  params: z.object({ pattern: z.string().optional() }),
  result: z.object({ removed: z.number() }),
});

export const setOffline = defineCommand({
  name: 'network.offline',
  params: z.object({ offline: z.boolean() }),
  result: z.object({}),
});

export const setHttpCredentials = defineCommand({
  name: 'network.http_auth',
  params: z.object({ origin: z.string().optional(), username: z.string(), password: z.string() }),
  /** `retryUrl` is the page that asked for them, if the tab still shows it. */
  result: z.object({ origin: z.string(), retryUrl: z.string().optional() }),
});
