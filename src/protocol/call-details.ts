import { z } from 'zod';
import { intentSchema } from './intent.ts';

export const effectSchema = z.enum(['read', 'act', 'destroy']);
export type Effect = z.infer<typeof effectSchema>;

export const MAX_SENT_REQUESTS = 10;

/** A request that a call made its page send. The address is masked, and has no query. */
export const sentRequestSchema = z.object({ method: z.string().max(20), url: z.string().max(500) });
export type SentRequest = z.infer<typeof sentRequestSchema>;

/** What a tool or a stage of the pipeline may add to a call's journal entry. */
const callFactsSchema = z
  .object({
    /** The request for a person that the call opened, waited on or used. */
    request_id: z.string(),
    approved_by: z.string().nullable(),
    /** The call got the stored result of an earlier run, and did not run. */
    replayed: z.boolean(),
    sent: z.array(sentRequestSchema),
    /** The pages that a script or other raw input could reach. */
    raw_access: intentSchema.shape.rawAccessTo.unwrap(),
    file_id: z.string(),
    file_name: z.string(),
    /** The run of a routine that the call started or is a part of; and for a part, its row and step. */
    run_id: z.string(),
    row: z.number(),
    step: z.number(),
    screen: z.string(),
    console: z.string(),
    command: z.string(),
    exit_code: z.number().nullable(),
    unit_name: z.string(),
    action: z.string(),
    enabled: z.boolean(),
    state: z.string(),
    pid: z.number(),
    signal: z.string(),
    name: z.string(),
    user: z.string(),
    reason: z.string(),
  })
  .partial();
export type CallFacts = z.infer<typeof callFactsSchema>;

/** What the journal keeps of an intent, for rules to be tried on later. */
const recordedIntentSchema = z.object({
  /** The equivalent core tool, if it differs from the tool that was called. */
  amounts_to: z.string().optional(),
  url: z.string().optional(),
  /** The tab's address, when `url` is a frame's. */
  page_url: z.string().optional(),
  target: z.string().optional(),
});
export type RecordedIntent = z.infer<typeof recordedIntentSchema>;

/** The `details` of a journal entry of kind `call`. A call whose arguments did not parse has only `arguments`. */
export const callDetailsSchema = callFactsSchema.extend({
  effect: effectSchema.optional(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  ...recordedIntentSchema.shape,
  /** What else policy checked, such as a form's other fields. One with no `url` is in the same document. */
  other_intents: z.array(recordedIntentSchema.extend({ summary: z.string() })).optional(),
});
export type CallDetails = z.infer<typeof callDetailsSchema>;
