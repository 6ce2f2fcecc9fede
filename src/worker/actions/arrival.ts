import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { type Arrival, isFailure } from '../session/loading.ts';
import type { ActionContext } from './action-context.ts';

const ADVICE: [RegExp, string][] = [
  [
    /ERR_CERT|ERR_SSL/,
    "The site's certificate is not trusted. An admin can add its authority to browser.ca_certificates, or the host to browser.self_signed_hosts.",
  ],
  [/ERR_TOO_MANY_REDIRECTS/, 'The site redirects in a loop. Clearing its cookies may end that.'],
  [/ERR_CACHE_MISS/, 'The page is the answer to a form. Open the form and send it again.'],
  [/ERR_UNSAFE_PORT/, 'Chromium refuses this port. Serve the site on another.'],
];

/** The outcome of the document request, if this action made one. */
export function arrivalOf({ tab, since }: ActionContext): Arrival | undefined {
  const { arrival } = tab.loading;
  return since !== undefined && arrival && arrival.at >= since ? arrival : undefined;
}

export function unreachable(url: string, reason: string, afterInput = false): WheelhouseError {
  const message = `${shorten(url, 300)} did not load (${shorten(reason, 300)}).`;
  return new WheelhouseError('unavailable', afterInput ? `The action was done, but ${message}` : message, {
    next: ADVICE.find(([pattern]) => pattern.test(reason))?.[1] ?? 'Check the address, and that the site is up.',
    details: { error: 'NavigationFailed', failed_url: shorten(url, 4000) },
  });
}

export function failIfUnreachable(context: ActionContext, afterInput = context.facts.length > 0): void {
  const arrival = arrivalOf(context);
  if (arrival && isFailure(arrival.error)) throw unreachable(arrival.url, arrival.error, afterInput);
}
