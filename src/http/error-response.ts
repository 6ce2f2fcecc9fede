import type { ErrorCode, WheelhouseError } from '../base/errors.ts';
import { failureJson } from '../tools/failure-reply.ts';

const STATUS: Record<ErrorCode, number> = {
  invalid_argument: 400,
  unauthenticated: 401,
  permission_denied: 403,
  not_found: 404,
  failed_precondition: 409,
  resource_exhausted: 429,
  unavailable: 503,
  timeout: 504,
  internal: 500,
  stale_ref: 409,
  dialog_open: 409,
  egress_blocked: 403,
  human_in_control: 409,
  approval_pending: 409,
  approval_denied: 403,
  outcome_unknown: 502,
};

export const API_HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
};

/** `challenge` is what a 401 says in `WWW-Authenticate`. */
export function errorResponse(error: WheelhouseError, challenge: string): Response {
  const { status, retry_after_seconds: retryAfter } = error.details;
  const headers = new Headers(API_HEADERS);
  if (error.code === 'unauthenticated') headers.set('www-authenticate', challenge);
  if (typeof retryAfter === 'number') headers.set('retry-after', String(Math.ceil(retryAfter)));
  return Response.json(failureJson(error), { status: status === 413 ? status : STATUS[error.code], headers });
}
