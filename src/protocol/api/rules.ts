import { z } from 'zod';
import { ANY_PERSON, defineEndpoint, doneSchema, pageQuerySchema, pageSchema } from './endpoint.ts';
import { journalEntrySchema } from './journal.ts';

/** As a rule's `action`: the rule is about what the browser sends, and not about a tool. */
export const ON_REQUEST = 'request';

const MAX_VALUES = 30;
const METHODS = /^(\*|GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|QUERY|PROPPATCH|MKCOL|COPY|MOVE)$/;
const HOST = /^(localhost|\[[\da-f:]+\]|[\w-]+(\.[\w-]+)+|[\w-]+(?=:))(:\d+)?$/;

const listOf = <Item extends z.ZodType>(item: Item) =>
  z.array(item).max(MAX_VALUES, `Give at most ${MAX_VALUES}`).default([]);

const line = z.string().trim().min(1, 'Remove the empty entry').max(300, 'Use at most 300 characters a line');

/** People paste whole addresses, so the host is taken from one. */
export const siteSchema = line.transform((written, context) => {
  const address = written.replace(/^(https?:\/\/)?(\*?\.)?/i, '');
  const url = /[\s@]/.test(address) ? null : URL.parse(`http://${address}`);
  // The parser drops port 80.
  const port = /^[^/?#]*(:\d+)([/?#]|$)/.exec(address)?.[1] ?? '';
  const host = url ? url.hostname.replace(/\.$/, '') + port : '';
  if (HOST.test(host) || (url && written.includes('://') && /^[\w-]+$/.test(host))) return host;
  context.addIssue(`"${written}" is not a site's address. Write it like shop.example.com`);
  return z.NEVER;
});

const wordsSchema = line
  .refine((words) => !/^\/.+\/[a-z]*$/.test(words), 'Write plain words, one name a line, with * for any characters')
  .refine((words) => /[^*\s\p{Default_Ignorable_Code_Point}]/u.test(words), 'To match every name, leave this empty');

const requestSchema = line.transform((written, context) => {
  const parts = written.split(/\s+/);
  const [method = '', path = '*', ...rest] = /^(\/|\*\S)/.test(written) ? ['*', ...parts] : parts;
  if (written.includes('://'))
    context.addIssue('Give only the path here, such as POST /checkout/*, and the site below');
  else if (!METHODS.test(method.toUpperCase()) || !/^[/*]/.test(path) || rest.length > 0) {
    context.addIssue(`"${written}" is not a method and a path. Write it like POST /checkout/*`);
  } else if (/\.\*\S|[|^\\{#]|\/:\w/.test(path)) {
    context.addIssue(`Write the path in "${written}" as plain text, with * for the parts that vary`);
  }
  return `${method.toUpperCase()} ${path}`;
});

const conditionsSchema = z.strictObject({
  /** A tool, such as `browser_click`, however the agent spells that action; or `request`. */
  action: z.string().min(1).max(100),
  /** For a tool: its target's name contains one of these. With none, any target. */
  words: listOf(wordsSchema),
  /** For `request`: a method and a path, such as `POST /checkout/*`. */
  requests: listOf(requestSchema),
  /** Each covers its subdomains. With none, every site. */
  sites: listOf(siteSchema),
});
export type RuleConditions = z.output<typeof conditionsSchema>;

const draftSchema = conditionsSchema
  .extend({
    /** `hub` is everyone's browsers, `account` all of the caller's, and `browser` the one in `browser_id`. */
    scope: z.enum(['hub', 'account', 'browser']),
    browser_id: z.string().max(100).optional(),
  })
  .superRefine(({ action, words, requests, scope, browser_id }, context) => {
    const refuse = (field: string, message: string) => context.addIssue({ code: 'custom', path: [field], message });
    const onRequest = action === ON_REQUEST;
    if (onRequest && requests.length === 0) refuse('requests', 'Name at least one, such as POST /checkout/*');
    if (onRequest && words.length > 0) refuse('words', 'A request has no name to match');
    if (!onRequest && requests.length > 0) refuse('requests', 'Only a rule on requests takes these');
    if ((scope === 'browser') !== (browser_id !== undefined)) refuse('scope', 'Choose a browser, or a wider scope');
  });
export type RuleDraft = z.output<typeof draftSchema>;

const decisionSchema = z.enum(['ask', 'deny']);

const newRuleSchema = draftSchema.safeExtend({
  name: z.string().trim().min(1, 'Give the rule a name').max(80, 'Use at most 80 characters'),
  decision: decisionSchema,
});
export type NewRule = z.output<typeof newRuleSchema>;

const ruleViewSchema = z.object({
  id: z.string(),
  name: z.string(),
  decision: decisionSchema,
  action: z.string(),
  words: z.array(z.string()),
  requests: z.array(z.string()),
  sites: z.array(z.string()),
  /** Null for a rule of the whole hub. */
  owner: z.object({ id: z.string(), name: z.string() }).nullable(),
  /** Null if it covers all of the owner's browsers. */
  browser: z.object({ id: z.string(), name: z.string() }).nullable(),
  created_by: z.string(),
  created_at: z.number(),
  can_remove: z.boolean(),
});
export type RuleView = z.infer<typeof ruleViewSchema>;

const OPERATOR = { role: 'operator', person: true } as const;

export const listRules = defineEndpoint({
  method: 'GET',
  path: '/api/rules',
  summary: "List the hub's stored rules and one's own, newest first; an admin sees everyone's",
  access: ANY_PERSON,
  query: pageQuerySchema,
  response: pageSchema(ruleViewSchema),
});

export const listPolicySetting = defineEndpoint({
  method: 'GET',
  path: '/api/admin/policy',
  summary: 'The rules of the `policy` setting, in order',
  access: { role: 'admin', person: true },
  response: z.object({ items: z.array(z.record(z.string(), z.union([z.string(), z.array(z.string())]))) }),
});

export const addRule = defineEndpoint({
  method: 'POST',
  path: '/api/rules',
  summary: 'Add a rule, which takes effect at once; only an admin adds one for the hub',
  access: OPERATOR,
  body: newRuleSchema,
  response: ruleViewSchema,
});

export const previewRule = defineEndpoint({
  method: 'POST',
  path: '/api/rules/preview',
  summary: 'List the recent steps that a rule would have held, newest first, and store nothing',
  access: OPERATOR,
  body: draftSchema,
  response: z.object({
    /** How many steps were looked at, and how many of them match. */
    examined: z.number(),
    matched: z.number(),
    /** The newest matches. `request` is the one that a rule on requests matched. */
    items: z.array(z.object({ entry: journalEntrySchema, request: z.string().optional() })),
  }),
});

export const removeRule = defineEndpoint({
  method: 'DELETE',
  path: '/api/rules/:id',
  summary: "Remove one's own rule; an admin removes any",
  access: OPERATOR,
  response: doneSchema,
});
