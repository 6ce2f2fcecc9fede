import { z } from 'zod';
import { quote } from '../../base/untrusted.ts';

export const dialogFactsSchema = z.object({ tab_id: z.string(), type: z.string(), message: z.string() });

/** Such as `a confirm dialog: "Delete it?"`. */
export function describeDialog({ type, message }: { type: string; message: string }): string {
  if (type === 'beforeunload') return 'a beforeunload dialog: the page asks whether to leave unsaved changes';
  return `${type === 'alert' ? 'an' : 'a'} ${type} dialog: ${quote(message)}`;
}

/** What every reply about a tab can say of it. */
export const pageFactsSchema = z.object({
  tabId: z.string(),
  url: z.string(),
  title: z.string(),
  /** New tabs, downloads, open dialogs and the like, one line each. */
  notices: z.array(z.string()),
});
export type PageFacts = z.infer<typeof pageFactsSchema>;
