import { WheelhouseError } from '../base/errors.ts';
import { shorten } from '../base/text.ts';
import type { HumanRequestRecord } from './request-records.ts';

const SUBJECTS = {
  approval: 'This needs an approval',
  question: 'Nobody has answered yet',
  handoff: 'Nobody has handed back yet',
};

export function stillPending(
  { id, kind, summary, expires_at }: HumanRequestRecord,
  url: string,
  why = '',
): WheelhouseError {
  const what = kind === 'approval' ? `, and has not been done: ${summary}` : '';
  const then = kind === 'approval' ? ', then repeat this call unchanged' : '';
  return new WheelhouseError('approval_pending', `${why}${SUBJECTS[kind]}${what}. The request is ${id}, at ${url}`, {
    next: `Give your user that link. Wait with ask_human (action "wait", request_id "${id}")${then}.`,
    details: { request_id: id, url, expires_at },
  });
}

/** For an approved call that is still running when its reply is due. */
export function stillRunning({ id, summary }: HumanRequestRecord): WheelhouseError {
  return new WheelhouseError('approval_pending', `This was approved, and has not ended yet: ${summary}`, {
    next: 'Repeat this call unchanged, before any other, to get its result. It does not run again.',
    details: { request_id: id, running: true },
  });
}

/** For a request that was denied or cancelled, or whose time ran out. */
export function refused({ id, state, kind, decided_by, note }: HumanRequestRecord): WheelhouseError {
  const details = { request_id: id, state, decided_by, note };
  if (state === 'expired') {
    return new WheelhouseError('timeout', `The request ${id} has expired (limits.request_lifetime).`, {
      next: 'Ask again if it is still needed.',
      details,
    });
  }
  const verb =
    state === 'cancelled' ? 'was cancelled' : `was ${kind === 'handoff' ? 'declined' : 'denied'} by ${decided_by}`;
  return new WheelhouseError(
    'approval_denied',
    `The request ${id} ${verb}.${note ? ` Note: ${JSON.stringify(note)}` : ''}`,
    {
      next: 'Do not try another way to the same end. Tell your user.',
      details,
    },
  );
}

/** The same answer for a request that does not exist and for one that is someone else's. */
export function noSuchRequest(id: string): WheelhouseError {
  return new WheelhouseError('not_found', `There is no request ${JSON.stringify(shorten(id, 100))}.`, {
    next: 'Check the id. A request goes when its browser is removed.',
  });
}
