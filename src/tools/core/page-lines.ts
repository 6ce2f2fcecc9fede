import { quote } from '../../base/untrusted.ts';
import type { PageFacts } from '../../protocol/commands/page-facts.ts';

/** The title is the page's own text, so it is quoted. */
export function pageLine({ url, title, tabId }: Omit<PageFacts, 'notices'>): string {
  return ['Page:', url, title && quote(title), `[tab ${tabId}]`].filter(Boolean).join(' ');
}

/** A reply about a page: where it is, any news, then `body`. */
export function pageReply(facts: PageFacts, body: string): string {
  return [pageLine(facts), ...facts.notices, body].filter(Boolean).join('\n');
}
