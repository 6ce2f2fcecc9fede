import { z } from 'zod';

export const effectSchema = z.enum(['read', 'act', 'destroy']);
export type Effect = z.infer<typeof effectSchema>;

/** What a tool or a stage of the pipeline may add to a call's journal entry. */
const callFactsSchema = z
  .object({
    /** The request for a person that the call opened, waited on or used. */
    request_id: z.string(),
    approved_by: z.string().nullable(),
    /** The call got the stored result of an earlier run, and did not run. */
    replayed: z.boolean(),
    file_id: z.string(),
    file_name: z.string(),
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

/** The `details` of a journal entry of kind `call`. A call whose arguments did not parse has only `arguments`. */
export const callDetailsSchema = callFactsSchema.extend({
  effect: effectSchema.optional(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  url: z.string().optional(),
  target: z.string().optional(),
});
export type CallDetails = z.infer<typeof callDetailsSchema>;
