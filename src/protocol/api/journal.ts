import { z } from 'zod';
import { defineEndpoint, pageQuerySchema, pageSchema } from './endpoint.ts';

export const JOURNAL_KINDS = [
  /** A tool call that has ended. */
  'call',
  /** A change to the machine, written before it runs. */
  'attempt',
  /** A browser's life: created, started, asleep, restarted, removed, a part failing. */
  'browser',
  'blocked',
  'download',
  /** A handoff, question or approval being opened or closed. */
  'request',
  /** Viewers, changes of control and what a person did with the wheel. */
  'screen',
  /** Sign-ins, people, tokens, secrets, grants and shares. */
  'account',
] as const;

export const journalEntrySchema = z.object({
  id: z.number(),
  /** Milliseconds since 1970, as is every time in the API. */
  at: z.number(),
  kind: z.enum(JOURNAL_KINDS),
  /** A tool's name, or an event such as `browser.started` or `token.revoked`. */
  action: z.string(),
  summary: z.string(),
  /** `ok`, or an error code. */
  outcome: z.string(),
  actor_kind: z.enum(['agent', 'person', 'system']),
  account_id: z.string().nullable(),
  account_name: z.string().nullable(),
  credential_id: z.string().nullable(),
  credential_name: z.string().nullable(),
  browser_id: z.string().nullable(),
  duration_ms: z.number().nullable(),
  details: z.record(z.string(), z.unknown()),
});
export type JournalEntry = z.infer<typeof journalEntrySchema>;

const namedEntrySchema = journalEntrySchema.extend({
  browser_name: z.string().nullable(),
  account_display_name: z.string().nullable(),
});
export type NamedEntry = z.infer<typeof namedEntrySchema>;

export const journalFilterSchema = z.object({
  kind: z.enum(JOURNAL_KINDS).optional(),
  /** A tool's or an event's name, or words to look for in those names and in summaries. */
  action: z.string().max(100).optional(),
  /** An outcome, or `failed` for all but `ok`. */
  outcome: z.string().max(100).optional(),
  /** A username, an email or a display name. */
  account_name: z.string().max(200).optional(),
  /** An id or a name. */
  browser_id: z.string().max(100).optional(),
  since: z.coerce.number().int().optional(),
  until: z.coerce.number().int().optional(),
});
export type JournalFilter = z.infer<typeof journalFilterSchema>;

export const listAudit = defineEndpoint({
  method: 'GET',
  path: '/api/audit',
  summary: 'List the journal of the whole hub, newest first',
  access: { role: 'admin', person: true },
  query: journalFilterSchema.extend(pageQuerySchema.shape),
  response: pageSchema(namedEntrySchema),
});

export const listTimeline = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/timeline',
  summary: 'List what happened in one browser, newest first',
  access: { role: 'viewer', capability: 'browsers' },
  query: pageQuerySchema,
  response: pageSchema(journalEntrySchema),
});

const replayStepSchema = z.object({
  entry: journalEntrySchema,
  /** From 1, the oldest step that is kept. */
  position: z.number(),
  total: z.number(),
  next_id: z.number().nullable(),
});
export type ReplayStep = z.infer<typeof replayStepSchema>;

export const getReplayStep = defineEndpoint({
  method: 'GET',
  path: '/api/browsers/:id/replay',
  summary: "One step of a browser's timeline, by its `entry` or its `position`; by default the first",
  access: { role: 'viewer', capability: 'browsers' },
  query: z.object({
    entry: z.coerce.number().int().optional(),
    position: z.coerce.number().int().min(1).optional(),
  }),
  response: replayStepSchema,
});

export const followJournal = defineEndpoint({
  method: 'GET',
  path: '/api/events',
  summary: 'Follow, as server-sent events, the new journal entries that the caller may see',
  access: { role: 'viewer', person: true },
});
