import { z } from 'zod';
import type { Failure } from '../../protocol/failure.ts';

/** A failure in words that a person can be shown. */
export class ApiError extends Error {
  /** One of the API's error codes. */
  readonly code: string;
  readonly next: string | undefined;
  readonly details: Record<string, unknown>;

  constructor(code: string, message: string, next?: string, details: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.next = next;
    this.details = details;
  }
}

/** For a mistake that the dashboard finds itself. A `Form` shows it under the control named `field`. */
export const fieldError = (field: string, message: string) =>
  new ApiError('invalid_argument', message, undefined, { field });

const issuesSchema = z.array(z.object({ field: z.string(), message: z.string() })).min(1);

/** What is wrong with each field, by the last name in its path: `options.timezone` is the control `timezone`. */
export function fieldErrorsOf(error: Error | null | undefined): Record<string, string> {
  if (!(error instanceof ApiError)) return {};
  const { issues, field } = error.details;
  const single = typeof field === 'string' ? [{ field, message: [error.message, error.next].join(' ').trim() }] : [];
  const nameOf = (path: string) => path.split('.').findLast((step) => !/^\d+$/.test(step)) ?? '';
  return Object.fromEntries(
    (issuesSchema.safeParse(issues).data ?? single).map((issue) => [nameOf(issue.field), issue.message]),
  );
}

/** A tool's or an argument's name, a route, a header, or advice to a model. A setting's name has dots, and may stay. */
const FOR_PROGRAMS = /(?<![\w.])[a-z]+(_[a-z]+)+\b(?!\.\w)|\/api\/|\bBearer\b|\byour user\b|\b(the|this|any) call\b/i;
const RAW_ID = /\b(acc|br|tok|grant|req|inv|file)_[a-z0-9]{8,}\b/;

const sentencesOf = (text: string) => text.split(/(?<=[.?!])\s+(?=[A-Z])/);

/** The hub words its errors for agents and scripts too. This keeps what a person can act on. */
export function toApiError({ error_code: code, message, next_step = '', details }: Failure): ApiError {
  const say = (text: string, next?: string) => new ApiError(code, text, next, details);
  const issues = issuesSchema.safeParse(details.issues).data;
  if (issues) return say('That was not accepted.', issues.map((issue) => issue.message).join(' '));
  if (details.required_role) {
    return say(`This needs the ${details.required_role} role, and yours is ${details.role}.`, 'Ask an admin.');
  }
  if (code === 'approval_pending') return say('This needs an approval.', 'It is waiting under Requests.');
  if (details.policy_rule !== undefined) return say('A rule forbids this.', 'An admin can change the rules.');
  if (code === 'not_found' && (RAW_ID.test(message) || details.no_route)) {
    return say('That is no longer there.', 'It may have been removed, or no longer be shared with you.');
  }
  const advice = sentencesOf(next_step).filter((sentence) => !FOR_PROGRAMS.test(sentence));
  return say(message, advice.join(' ') || undefined);
}
