import { z } from 'zod';

export const dialogFactsSchema = z.object({ tab_id: z.string(), type: z.string(), message: z.string() });

/** What every reply about a tab can say of it. */
export const pageFactsSchema = z.object({
  tabId: z.string(),
  url: z.string(),
  title: z.string(),
  /** New tabs, downloads, open dialogs and the like, one line each. */
  notices: z.array(z.string()),
});
export type PageFacts = z.infer<typeof pageFactsSchema>;
