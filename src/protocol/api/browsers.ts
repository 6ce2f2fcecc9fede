import { z } from 'zod';
import { sandboxProcessSchema } from '../commands/processes.ts';
import { launchOptionsSchema } from '../launch.ts';
import { defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';
import { siteSchema } from './rules.ts';

export const browserNameSchema = z
  .string()
  .regex(
    /^(?!br_)[\p{L}\p{N}][\p{L}\p{N} ._-]{0,62}$/u,
    'Use up to 63 letters, digits, spaces, dots, dashes or underscores, starting with a letter or digit',
  );

export const shareLevelSchema = z.enum(['watch', 'control']);
export type ShareLevel = z.infer<typeof shareLevelSchema>;

const shareSchema = z.object({
  account_id: z.string(),
  account_name: z.string(),
  account_display_name: z.string(),
  level: shareLevelSchema,
  /** If true, that account's read-only tokens may read the browser too. All of a viewer's tokens are read-only. */
  read_only_tokens: z.boolean(),
});
export type Share = z.infer<typeof shareSchema>;

export const browserViewSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** If true, its owner's agents get it when they name no browser, or ask for `default`. */
  is_default: z.boolean(),
  owner: z.object({ id: z.string(), name: z.string(), display_name: z.string() }),
  /** What the caller may do with it. */
  access: z.enum(['watch', 'control', 'own']),
  persistent: z.boolean(),
  headless: z.boolean(),
  state: z.enum(['starting', 'running', 'stopping', 'asleep', 'failed']),
  /** Why it is asleep or failed, as a sentence. */
  state_reason: z.string().nullable(),
  /** Green: every part runs. Yellow: starting, or a part is being restarted. Red: failed, or a part is gone. */
  health: z.enum(['green', 'yellow', 'red', 'off']),
  /** Empty unless it runs. */
  parts: z.array(sandboxProcessSchema),
  /** Its own launch settings, with any proxy password left out. */
  options: launchOptionsSchema,
  /** Addresses that an admin has allowed for this browser alone. */
  allowed_addresses: z.array(z.string()),
  created_at: z.number(),
  last_used_at: z.number(),
});
export type BrowserView = z.infer<typeof browserViewSchema>;

export const listBrowsers = defineEndpoint({
  method: 'GET',
  path: '/api/browsers',
  summary: "List the caller's browsers and, for a person or a read-only token, those shared with them",
  access: { role: 'viewer', capability: 'browsers' },
  query: pageQuerySchema,
  response: pageSchema(browserViewSchema),
});

export const createBrowser = defineEndpoint({
  method: 'POST',
  path: '/api/browsers',
  summary: 'Create a browser and start it',
  access: { role: 'operator', capability: 'lifecycle' },
  body: z.strictObject({
    name: browserNameSchema.optional(),
    /** False for a one-off browser, which is removed when it stops. */
    persistent: z.boolean().default(true),
    options: launchOptionsSchema.default({}),
  }),
  response: browserViewSchema,
});

export const copiedSitesSchema = z
  .array(siteSchema)
  .min(1, 'Name at least one site, or leave this out for all')
  .max(10_000, 'Name at most 10,000 sites, or leave this out for all');

export const copiedSchema = z.object({
  cookies: z.number(),
  /** How many origins had localStorage or IndexedDB. */
  origins: z.number(),
  /** Sentences on what the copy lacks. */
  warnings: z.array(z.string()),
});
export type Copied = z.infer<typeof copiedSchema>;

export const copyBrowser = defineEndpoint({
  method: 'POST',
  path: '/api/browsers/:id/copy',
  summary: "Start a new browser with the logins of one of the caller's own; with `sites`, only theirs",
  access: { role: 'operator', capability: 'lifecycle' },
  body: z.strictObject({
    name: browserNameSchema.optional(),
    sites: z.array(z.string()).optional().describe('Hosts or addresses. Each covers its subdomains'),
    persistent: z.boolean().optional().describe('By default, only a copy with a name is kept when it stops'),
    options: launchOptionsSchema.optional().describe("Laid over the original's"),
  }),
  /** `copied` is absent while a long copy goes on. The browser is `starting` until that has ended. */
  response: browserViewSchema.extend({ copied: copiedSchema.optional() }),
});

export const getBrowser = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id',
  summary: 'Read one browser, by id or by name',
  access: { role: 'viewer', capability: 'browsers' },
  response: browserViewSchema,
});

export const updateBrowser = defineEndpoint({
  method: 'PATCH',
  path: '/api/browsers/:id',
  summary:
    'Rename a browser or replace its launch settings, which apply from its next start or, with `restart`, at once',
  access: { role: 'operator', capability: 'lifecycle' },
  body: z.strictObject({
    name: browserNameSchema.optional(),
    options: launchOptionsSchema.optional(),
    restart: z.boolean().optional().describe('Start it with `options` now. If that fails, it keeps those that it had'),
  }),
  response: browserViewSchema,
});

export const startBrowser = defineEndpoint({
  method: 'POST',
  path: '/api/browsers/:id/start',
  summary: 'Wake a browser',
  access: { role: 'operator', capability: 'lifecycle' },
  response: browserViewSchema,
});

export const stopBrowser = defineEndpoint({
  method: 'POST',
  path: '/api/browsers/:id/stop',
  summary: 'Put a browser to sleep; a one-off browser is removed',
  access: { role: 'operator', capability: 'lifecycle' },
  response: z.object({ removed: z.boolean() }),
});

export const restartBrowser = defineEndpoint({
  method: 'POST',
  path: '/api/browsers/:id/restart',
  summary: 'Restart a browser, keeping its logins and tabs',
  access: { role: 'operator', capability: 'lifecycle' },
  response: browserViewSchema,
});

export const removeBrowser = defineEndpoint({
  method: 'DELETE',
  path: '/api/browsers/:id',
  summary: 'Remove a browser with its profile and files',
  access: { role: 'operator', capability: 'lifecycle' },
  response: doneSchema,
});

export const readBrowserLogs = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/logs',
  summary: "Read the last lines that a browser's worker, display and Chromium wrote",
  access: { role: 'operator', capability: 'lifecycle' },
  query: z.object({ lines: z.coerce.number().int().min(1).max(5000).default(200) }),
  response: z.object({ lines: z.array(z.string()) }),
});

export const listShares = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/shares',
  summary: 'List the accounts that a browser is shared with',
  access: { role: 'operator', person: true },
  query: pageQuerySchema,
  response: pageSchema(shareSchema),
});

export const shareBrowser = defineEndpoint({
  method: 'PUT',
  path: '/api/browsers/:id/shares/:account',
  summary: 'Share a browser with an account, given by name or id',
  access: { role: 'operator', person: true },
  body: z.strictObject({
    level: shareLevelSchema,
    read_only_tokens: z.boolean().optional().describe("If true, that account's read-only tokens may read it too"),
  }),
  response: doneSchema,
});

export const unshareBrowser = defineEndpoint({
  method: 'DELETE',
  path: '/api/browsers/:id/shares/:account',
  summary: 'Stop sharing a browser with an account',
  access: { role: 'operator', person: true },
  response: doneSchema,
});

const addressSchema = z.strictObject({ host: z.string().min(1).max(255), port: z.number().int().min(1).max(65_535) });

export const allowAddress = defineEndpoint({
  method: 'POST',
  path: '/api/browsers/:id/allowed-addresses',
  summary: 'Let one browser reach an address that the egress rules block',
  access: { role: 'admin', person: true },
  body: addressSchema,
  response: browserViewSchema,
});

export const disallowAddress = defineEndpoint({
  method: 'DELETE',
  path: '/api/browsers/:id/allowed-addresses/:address',
  summary: "Take an entry off a browser's allowed addresses",
  access: { role: 'admin', person: true },
  response: browserViewSchema,
});
