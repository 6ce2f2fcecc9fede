import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { type Tab, urlOf } from '../session/tab.ts';

/** The origin of the address that was given, or else of the tab's page. */
export function originOf(given: string | undefined, tab: Tab): string {
  const origin = URL.parse(given ?? urlOf(tab))?.origin ?? '';
  if (/^https?:\/\/[^*]{1,290}$/.test(origin)) return origin;
  const message =
    given === undefined ? 'The tab shows no site.' : `${JSON.stringify(shorten(given, 100))} is not an origin.`;
  throw new WheelhouseError('invalid_argument', message, {
    next: 'Give `origin`, such as https://example.com or http://localhost:3000.',
  });
}
