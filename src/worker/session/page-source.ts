import { z } from 'zod';
import { intentSchema } from '../../protocol/intent.ts';

/** How a page was loaded. Kept only for pages whose request must not be repeated automatically. */
export const pageSourceSchema = z.object({
  id: z.string(),
  /** Without its fragment. */
  url: z.string(),
  /** The page is the answer to a POST. One that a POST redirected to is not: redirecting is how a site makes it safe. */
  post: z.boolean(),
  /** What a person approved on the way to it: the agent's action, or the request itself. */
  approval: z.enum(['action', 'request']).optional(),
  /** The action that led to it. Absent if the input came from the screen: from a person, or from the desktop tools. */
  intent: intentSchema.optional(),
});
export type PageSource = z.infer<typeof pageSourceSchema>;

export const withoutFragment = (url: string) => url.replace(/#.*/s, '');

export const describeSource = ({ post }: PageSource) =>
  post ? 'is the answer to a form' : 'came from an approved action';
