import { z } from 'zod';
import { shorten } from '../base/text.ts';
import { ruleLabelSchema } from './rule-label.ts';

/** The worker picks it, and it is also the id of the approval. So a request that is reported twice is opened once. */
export const heldRequestIdSchema = z.string().regex(/^req_[a-z0-9]{1,40}$/);

/** An HTTP request that waits in the browser for a person's decision. All of it is masked. */
export const heldRequestSchema = z.object({
  id: heldRequestIdSchema,
  method: z.string().overwrite((text) => shorten(text, 20)),
  url: z.string().overwrite((text) => shorten(text, 4000)),
  body: z.string().optional(),
  /** The address of the tab that sent it, if that is known. */
  pageUrl: z
    .string()
    .overwrite((text) => shorten(text, 4000))
    .optional(),
  rule: ruleLabelSchema,
});
export type HeldRequest = z.infer<typeof heldRequestSchema>;
