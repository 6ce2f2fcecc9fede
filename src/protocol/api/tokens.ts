import { z } from 'zod';
import { toolsetSchema } from '../access.ts';

export const tokenNameSchema = z.string().trim().min(1, 'Give it a name').max(100, 'Use at most 100 characters');

export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  account_id: z.string(),
  account_name: z.string(),
  /** The only browser that it reaches, if it is bound to one. */
  browser_id: z.string().nullable(),
  /** Null stands for every toolset but `cdp`, `desktop` and `ops`. */
  toolsets: z.array(toolsetSchema).nullable(),
  created_at: z.number(),
  expires_at: z.number().nullable(),
  /** Set by the first call, and from then on right to within a minute. */
  last_used_at: z.number().nullable(),
  /** The token that it was rotated to. It works on until `expires_at`. */
  replaced_by: z.string().nullable(),
});
export type Token = z.infer<typeof tokenSchema>;
