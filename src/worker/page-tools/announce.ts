import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { type PageTool, toolsOf } from './registry.ts';

const MAX_NAMED = 12;

/** For each seat, the names that it was last told. */
const told = new WeakMap<Tab, Map<string, string>>();

export function namesOf(tools: PageTool[]): string {
  const named = tools.slice(0, MAX_NAMED).map(({ label }) => quote(shorten(label, 150)));
  return named.join(', ') + (tools.length > MAX_NAMED ? ` and ${tools.length - MAX_NAMED} more` : '');
}

/** Has the reply name the page's tools: with a whole page always, and with a diff if they have changed. */
export function announcePageTools(
  { views, notices }: Pick<SessionDeps, 'views' | 'notices'>,
  { tab, seat, wholePage }: { tab: Tab; seat: string; wholePage: boolean },
): void {
  const names = namesOf(toolsOf(views, tab.page));
  const earlier = told.get(tab)?.get(seat) ?? '';
  if (names === earlier && !(names && wholePage)) return;
  told.set(tab, (told.get(tab) ?? new Map()).set(seat, names));
  if (names) notices.add(`The page offers tools for browser_page_tool: ${names}.`, tab);
  else if (!wholePage) notices.add('The page no longer offers tools.', tab);
}
