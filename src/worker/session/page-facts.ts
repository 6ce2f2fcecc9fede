import { shorten } from '../../base/text.ts';
import type { PageFacts } from '../../protocol/commands/page-facts.ts';
import type { Notices } from './notices.ts';
import { type Tab, titleOf, urlOf } from './tab.ts';

/** Takes the tab's notices, so call it last, for a reply that is sure to be sent. */
export async function pageFactsOf(tab: Tab, notices: Notices): Promise<PageFacts> {
  const title = shorten(await titleOf(tab), 200);
  return { tabId: tab.id, url: shorten(urlOf(tab), 2000), title, notices: notices.take(tab) };
}
