import { z } from 'zod';
import { MAX_SENT_REQUESTS, sentRequestSchema } from './call-details.ts';
import { failureSchema } from './failure.ts';
import { heldRequestSchema } from './held-request.ts';
import { intentSchema } from './intent.ts';

/** Raised whenever a hub and a worker of different releases would misunderstand each other. */
export const LINK_VERSION = 3;

export const MAX_LINK_LINE_BYTES = 32 * 1024 * 1024;

/** The sockets in a worker's `sockets` folder, each named `<channel>.sock`. */
export type Channel = 'worker' | 'screen' | 'files';

const id = z.number().int().nonnegative();

/** A stored secret or its current one-time code, and where it is about to be typed. */
const secretUseSchema = z.object({
  form: z.enum(['secret', 'totp']),
  name: z.string().max(200),
  origin: z.string().max(1000),
  field: z.enum(['password', 'other']),
});
export type SecretUse = z.infer<typeof secretUseSchema>;

/** A request from the worker to the hub, in the middle of a call. */
const questionSchema = z.discriminatedUnion('kind', [
  // `shown` is the masked copy, for the journal and for people.
  z.object({ kind: z.literal('authorize'), intent: intentSchema, shown: intentSchema }),
  // A rule has held a request that this call caused.
  z.object({ kind: z.literal('held'), request: heldRequestSchema }),
  secretUseSchema.extend({ kind: z.literal('secret') }),
  // Needs no answer. It comes just before a result in which page text was masked, so that the reply can say so.
  z.object({ kind: z.literal('masked') }),
  // Needs no answer either. What the call's page has sent, for the journal.
  z.object({ kind: z.literal('sent'), requests: z.array(sentRequestSchema).max(MAX_SENT_REQUESTS) }),
]);
export type Question = z.infer<typeof questionSchema>;

/**
 * The hub's answer to `authorize`, when it does not refuse. `approved` means that a person let it through, and
 * `send_page_state` that the question must be asked again with the intent's `pageState`.
 */
export type Verdict = 'allowed' | 'approved' | 'send_page_state';

export const hubMessageSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('call'),
    id,
    command: z.string(),
    params: z.unknown(),
    seat: z.string(),
    tabId: z.string().optional(),
    timeoutMs: z.number(),
  }),
  z.object({ type: z.literal('cancel'), id, failure: failureSchema }),
  z.object({ type: z.literal('answer'), id, value: z.string().optional(), failure: failureSchema.optional() }),
  z.object({ type: z.literal('ack'), number: id }),
]);
export type HubMessage = z.infer<typeof hubMessageSchema>;

export const workerMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('hello'), version: id, browserId: z.string(), generation: id }),
  // `nextRef` lets the hub reserve the refs in a reply before any agent sees them.
  z.object({ type: z.literal('result'), id, value: z.unknown().optional(), nextRef: id }),
  z.object({ type: z.literal('failure'), id, failure: failureSchema, nextRef: id }),
  z.object({ type: z.literal('ask'), id, callId: id, question: questionSchema }),
  z.object({ type: z.literal('event'), number: id, name: z.string().max(100), data: z.unknown() }),
]);
export type WorkerMessage = z.infer<typeof workerMessageSchema>;
