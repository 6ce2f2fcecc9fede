import { z } from 'zod';
import { defineCommand, defineEvent } from '../command.ts';
import { heldRequestIdSchema, heldRequestSchema } from '../held-request.ts';
import { intentSchema } from '../intent.ts';
import { requestRuleSchema } from '../request-rules.ts';
import { ruleLabelSchema } from '../rule-label.ts';
import { actionResultSchema } from './actions.ts';

export const workerPolicySchema = z.object({
  /** If true, some rule holds or denies tool calls, so intents must say all that policy may need. */
  restrictsCalls: z.boolean(),
  /** A digest of the rules on calls, for what was authorized once and goes on acting. */
  callRules: z.string().optional(),
  requestRules: z.array(requestRuleSchema),
});
export type WorkerPolicy = z.infer<typeof workerPolicySchema>;

/** Sent whenever the browser's rules change, and on every new link, because a worker outlives the hub that started it. */
export const setPolicy = defineCommand({ name: 'guard.set_policy', params: workerPolicySchema, result: z.object({}) });

/** Checks input that goes to the screen and not through the worker, for all the pages that it could reach. */
export const authorizeScreenInput = defineCommand({
  name: 'guard.authorize_screen_input',
  params: z.object({ intent: intentSchema }),
  result: z.object({}),
});

/** Sends or fails a held request. `sent` is false if it was failed, or if its page had already given it up. */
export const releaseHeldRequest = defineCommand({
  name: 'guard.release',
  params: z.object({ id: heldRequestIdSchema, send: z.boolean() }),
  result: z.object({ sent: z.boolean() }),
});

export const listHeldRequests = defineCommand({
  name: 'guard.list_held',
  params: z.object({}),
  result: z.array(heldRequestIdSchema),
});

/** Waits for the answers to requests that were released, and reports what they changed. */
export const awaitReleased = defineCommand({
  name: 'guard.await_released',
  params: z.object({ ids: z.array(heldRequestIdSchema), snapshot: z.boolean().optional() }),
  result: actionResultSchema,
});

export const requestHeld = defineEvent({ name: 'request.held', data: heldRequestSchema });

/** Sent when a page gives a held request up, and now and then while any is held. */
export const heldRequestsListed = defineEvent({
  name: 'request.still_held',
  data: z.array(heldRequestIdSchema).max(100),
});

export const requestForbidden = defineEvent({
  name: 'request.forbidden',
  data: heldRequestSchema.pick({ method: true, url: true }).extend({ rule: ruleLabelSchema }),
});
