import { ON_REQUEST, type RuleConditions } from '../../../protocol/api/rules.ts';
import { humanize } from '../../ui/format.ts';

const ACTIONS: Record<string, string> = {
  [ON_REQUEST]: 'A request',
  browser_click: 'A click',
  browser_type: 'Typing',
  browser_press_key: 'A key press',
  browser_select_option: 'Choosing an option',
  browser_navigate: 'Going to an address',
  browser_file_upload: 'An upload',
  browser_evaluate: 'A script',
  browser_page_tool: 'A call of a page’s tool',
  browser_handle_dialog: 'Answering a dialog',
  browser_take_screenshot: 'A screenshot',
  browser_snapshot: 'Looking at the page',
};

export const nameOfAction = (action: string) => ACTIONS[action] ?? humanize(action.replace(/^browser_/, ''));

export const DECISIONS = { ask: 'Ask first', deny: 'Never allow' };

const anyOf = (values: string[]) => new Intl.ListFormat('en', { type: 'disjunction' }).format(values);

/** Such as `A click on “Pay” or “Buy”, at shop.example.com`. */
export function describeConditions({ action, words, requests, sites }: RuleConditions): string {
  const target = words.length > 0 ? ` on ${anyOf(words.map((each) => `“${each}”`))}` : '';
  const what = action === ON_REQUEST ? `The request ${anyOf(requests)}` : nameOfAction(action) + target;
  return `${what}, at ${sites.length > 0 ? anyOf(sites) : 'any site'}`;
}
