import type { RequestView } from '../../../protocol/api/requests.ts';
import type { Tone } from '../../ui/badge.tsx';

const NEEDS = { handoff: 'asks you to take the wheel', question: 'has a question', approval: 'needs your approval' };

/** For someone who sees a request but may not decide it. */
const WAITS = {
  handoff: 'waits for someone to take the wheel',
  question: 'waits for an answer',
  approval: 'waits for an approval',
};

export const KINDS = { handoff: 'Handoff', question: 'Question', approval: 'Approval' };

/** The labels of the two answers. */
export const ANSWERS = {
  handoff: { yes: 'Mark as done', no: 'Decline' },
  question: { yes: 'Yes', no: 'No' },
  approval: { yes: 'Approve', no: 'Deny' },
};

export function headingOf({ credential_name, kind, can_decide }: RequestView): string {
  return `${credential_name} ${(can_decide ? NEEDS : WAITS)[kind]}`;
}

export function outcomeOf({ kind, state, decided_by }: RequestView): { tone: Tone; label: string } {
  switch (state) {
    case 'pending':
      return { tone: 'warn', label: 'Waiting' };
    case 'approved':
      return { tone: 'good', label: { handoff: 'Handed back', question: 'Answered yes', approval: 'Approved' }[kind] };
    case 'used':
      return { tone: 'good', label: 'Approved and run' };
    case 'denied':
      return { tone: 'bad', label: { handoff: 'Declined', question: 'Answered no', approval: 'Denied' }[kind] };
    case 'cancelled':
      return { tone: 'neutral', label: 'Withdrawn' };
    case 'expired':
      return { tone: 'neutral', label: decided_by ? 'Approved, never used' : 'Expired' };
  }
}
