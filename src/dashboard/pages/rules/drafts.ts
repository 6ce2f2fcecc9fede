import type { JournalEntry } from '../../../protocol/api/journal.ts';
import { ON_REQUEST, type RuleConditions } from '../../../protocol/api/rules.ts';
import { callDetailsSchema, type SentRequest } from '../../../protocol/call-details.ts';
import { nameOfAction } from './wording.ts';

/** One way to write a rule, which the person picks and then edits. */
export interface Draft extends RuleConditions {
  /** What the choice is called in the form. */
  label: string;
  name: string;
}

const MAX_NAME = 80;
const MAX_REQUEST_CHOICES = 4;

function draft(label: string, name: string, action: string, conditions: Partial<RuleConditions> = {}): Draft {
  return { label, name: name.slice(0, MAX_NAME), action, words: [], requests: [], sites: [], ...conditions };
}

export const BLANK_DRAFTS = [
  'browser_click',
  ON_REQUEST,
  'browser_type',
  'browser_navigate',
  'browser_file_upload',
  'browser_evaluate',
  'browser_page_tool',
].map((action) => draft(nameOfAction(action), '', action));

const byClickOrRequest = (name: string, words: string[], requests: string[]) => [
  draft('A click on a button with such a name', name, 'browser_click', { words }),
  draft('A request to such an address, whatever sends it', name, ON_REQUEST, { requests }),
];

export const STARTING_POINTS = [
  {
    title: 'Payments',
    about: 'Paying, buying, ordering and transferring money.',
    drafts: byClickOrRequest(
      'Payments',
      [
        'Pay',
        'Buy',
        'Purchase',
        'Place*order',
        'Confirm*order',
        'Complete*order',
        'Submit*order',
        'Order now',
        'Subscribe',
        'Transfer',
        'Donate',
      ],
      ['POST *pay*', 'POST *checkout*', 'POST *order*', 'POST *purchase*', 'POST *charge*', 'POST *transfer*'],
    ),
  },
  {
    title: 'Deletions',
    about: 'Deleting, removing and emptying things.',
    drafts: byClickOrRequest(
      'Deletions',
      ['Delete', 'Remove', 'Erase', 'Destroy', 'Discard', 'Trash', 'Empty', 'Close account'],
      ['DELETE *', 'POST *delete*', 'POST *remove*', 'POST *destroy*', 'POST *trash*'],
    ),
  },
  {
    title: 'Sending mail',
    about: 'Sending a mail or a message.',
    drafts: byClickOrRequest('Sending mail', ['Send'], ['POST *send*']),
  },
  {
    title: 'Every form submission',
    about: 'All that a page posts, by a form or by a script.',
    drafts: [draft('A request', 'Every form submission', ON_REQUEST, { requests: ['POST *', 'PUT *', 'PATCH *'] })],
  },
];

/** The next button will name another sum or count, so `Pay $42.00 now` becomes `Pay * now`. */
function generalName(name: string): string[] {
  const general = name
    .replace(/\p{Sc}?\s?\d[\d.,]*(\s?\p{Sc})?|•+|…$/gu, (part) => (part.startsWith(' ') ? ' *' : '*'))
    // The form takes a comma for the end of a name.
    .replace(/[,;]/g, '*')
    .replace(/^[\s*(/]+|[\s*()]+$/g, '')
    .slice(0, 200);
  return [general || name].filter((words) => /[^\s*]/.test(words));
}

/** The next request will name another order or record, so `/orders/1042/pay` gets a `*` for its number. */
function generalPath(path: string): string {
  const isId = (segment: string) => /\d/.test(segment) && !/^v\d+$/.test(segment);
  const cannotBeWritten = (segment: string) => /[|^\\{•…]|^:|\.\*|%E2%80/.test(segment);
  const segments = path.split('/').map((segment) => (isId(segment) || cannotBeWritten(segment) ? '*' : segment));
  return segments.join('/');
}

function sitesOf(address: string | undefined): string[] {
  const url = address && URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.protocol.startsWith('http')) return [];
  // A word alone, such as `intranet`, counts as a host only in a whole address.
  return [/[.:]/.test(url.host) ? url.host.replace(/^www\.(?=.+\.)/, '') : url.origin];
}

function draftOnRequest({ method, url }: SentRequest): Draft[] {
  if (!URL.canParse(url)) return [];
  const { host, pathname } = new URL(url);
  const request = `${method} ${generalPath(pathname)}`;
  const label = `The request that it sent: ${method} ${host}${pathname}`;
  return [draft(label, request, ON_REQUEST, { requests: [request], sites: sitesOf(url) })];
}

/** These only wait for a person, or run other steps. */
const CANNOT_BE_HELD = /^(ask_human|browser_batch|browser_performance|browser_routine|routine_.+)$/;

/** The rules that would hold a step of a timeline: one on its action, and one on each request that it sent. */
export function draftsFromStep(entry: JournalEntry): Draft[] {
  const details = entry.kind === 'call' ? callDetailsSchema.safeParse(entry.details).data : undefined;
  if (!details?.effect) return [];
  const { amounts_to: action = entry.action, target = '', url, sent = [] } = details;
  const words = generalName(target);
  const name = words[0] ? `${nameOfAction(action)}: ${words[0]}` : nameOfAction(action);
  const onAction = draft(`This step: ${entry.summary}`, name, action, { words, sites: sitesOf(url) });
  const onRequests = sent.slice(0, MAX_REQUEST_CHOICES).flatMap(draftOnRequest);
  return CANNOT_BE_HELD.test(action) ? onRequests : [onAction, ...onRequests];
}
