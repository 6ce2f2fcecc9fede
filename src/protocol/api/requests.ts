import { z } from 'zod';
import { intentSchema } from '../intent.ts';
import { defineEndpoint, pageQuerySchema, pageSchema } from './endpoint.ts';

export const requestViewSchema = z.object({
  id: z.string(),
  /** A handoff asks a person to take the wheel, a question asks for yes or no, and an approval holds a call. */
  kind: z.enum(['handoff', 'question', 'approval']),
  /** `approved` is also a question's yes and a finished handoff; `used` is an approval whose call has run. */
  state: z.enum(['pending', 'approved', 'denied', 'used', 'cancelled', 'expired']),
  /** The agent's reason or question, or an approval's exact action. Text from an agent or a page. */
  summary: z.string(),
  /** For a handoff: take control privately. */
  private: z.boolean(),
  browser_id: z.string().nullable(),
  browser_name: z.string().nullable(),
  /** For an approval: the tool (`request` for an HTTP request that a rule holds), those of its arguments that are safe to show, and the target with its box. */
  tool: z.string().nullable(),
  arguments: z.record(z.string(), z.unknown()),
  intent: intentSchema
    .omit({
      content: true,
      incidentalRead: true,
      onApprovedPage: true,
      alternatives: true,
      rawAccessTo: true,
      showsAnyPage: true,
      shownAs: true,
      pageState: true,
      followsApprovedInput: true,
    })
    .nullable(),
  /** The script, parameters or text that a pending approval would put in. Only for those who may decide it. */
  content: z.string().nullable(),
  /** While an approval about a page waits: the timeline's entry from when it was asked for. */
  entry_id: z.number().nullable(),
  account_name: z.string(),
  /** Who asks: the name of an agent's token or app, or a person's display name. */
  credential_name: z.string(),
  created_at: z.number(),
  expires_at: z.number(),
  decided_at: z.number().nullable(),
  decided_by: z.string().nullable(),
  decided_by_display_name: z.string().nullable(),
  note: z.string().nullable(),
  /** Whether the caller may decide it. */
  can_decide: z.boolean(),
});
export type RequestView = z.infer<typeof requestViewSchema>;

export const listRequests = defineEndpoint({
  method: 'GET',
  path: '/api/requests',
  summary: 'List the requests that the person may see, newest first',
  access: { role: 'viewer', person: true },
  query: pageQuerySchema.extend({
    state: z.enum(['pending', 'all']).default('pending'),
    browser_id: z.string().max(100).optional(),
  }),
  response: pageSchema(requestViewSchema),
});

export const getRequest = defineEndpoint({
  method: 'GET',
  path: '/api/requests/:id',
  summary: 'Read one request',
  access: { role: 'viewer', person: true },
  response: requestViewSchema,
});

export const decideRequest = defineEndpoint({
  method: 'POST',
  path: '/api/requests/:id/decision',
  summary: 'Approve or deny a request. A handoff is normally finished by taking control and handing back',
  access: { role: 'operator', person: true },
  body: z.strictObject({ decision: z.enum(['approve', 'deny']), note: z.string().max(2000).optional() }),
  response: requestViewSchema,
});
