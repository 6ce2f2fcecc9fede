import type { Activity, PersonStep } from '../protocol/commands/takeover.ts';
import type { EndReason } from './lease.ts';

const VERBS: Record<PersonStep['kind'], string> = {
  visited: 'Went to',
  clicked: 'Clicked',
  filled: 'Filled in',
  downloaded: 'Downloaded',
  uploaded: 'Uploaded',
};

export const describeStep = ({ kind, what }: PersonStep) => `${VERBS[kind]} ${what}`;

export function describeEnd(name: string, why: EndReason): string {
  return {
    handed_back: `${name} handed the wheel back`,
    lapsed: `${name} left without handing back, and control lapsed`,
    taken_over: `Another person took the wheel from ${name}`,
    access_ended: `${name} lost access, and with it the wheel`,
    browser_stopped: `The browser stopped while ${name} had the wheel`,
  }[why];
}

/** What a person did, a step a line. */
export function describeActivity(activity: Activity | undefined): string {
  if (!activity) return 'What the person did was not recorded.';
  if (activity.steps.length === 0) return 'The person did nothing in the page.';
  const rest = activity.omitted > 0 ? [`And ${activity.omitted} more steps, not listed.`] : [];
  return [...activity.steps.map(describeStep), ...rest].join('\n');
}
