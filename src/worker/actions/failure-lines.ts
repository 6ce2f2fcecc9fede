import { counted } from '../../base/counted.ts';
import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import { urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';

const MAX_NAMED = 2;
const MAX_CHARACTERS = 150;

function lineOf(all: string[], noun: string, tool: string): string[] {
  const distinct = [...new Set(all)];
  const more = distinct.length > MAX_NAMED ? ` ${tool} has the rest.` : '';
  return all.length > 0 ? [`${counted(all.length, noun)}: ${distinct.slice(0, MAX_NAMED).join('; ')}.${more}`] : [];
}

/** A line for the requests that failed during the action, and one for the errors that nothing caught. */
export function failureLines({ tab, session, since }: ActionContext): string[] {
  const failures = since === undefined ? [] : tab.requests.takeFailures();
  // Masked before it is cut, so that no half of a secret is left.
  const shown = (text: string) => shorten(session.host.masker.mask(text), MAX_CHARACTERS);
  const requests = failures.flatMap((failure) => {
    if (failure.kind !== 'request') return [];
    const { origin, pathname } = new URL(failure.url);
    const address = origin === URL.parse(urlOf(tab))?.origin ? pathname : origin + pathname;
    return `${shorten(failure.method, 10)} ${shown(address)} (${failure.reason})`;
  });
  const errors = failures.flatMap((failure) => (failure.kind === 'error' ? quote(shown(failure.message)) : []));
  return [
    ...lineOf(requests, 'failed request', 'browser_network_requests'),
    ...lineOf(errors, 'uncaught error', 'browser_console_messages'),
  ];
}
