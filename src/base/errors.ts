export const ERROR_CODES = [
  'invalid_argument',
  'unauthenticated',
  'permission_denied',
  'not_found',
  'failed_precondition',
  'resource_exhausted',
  'unavailable',
  'timeout',
  'internal',
  'stale_ref',
  'dialog_open',
  'egress_blocked',
  'human_in_control',
  'approval_pending',
  'approval_denied',
  'outcome_unknown',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export interface ErrorOptions {
  /** What the caller can do about it. */
  next?: string;
  /** Facts for programs: the unit, pid or limit; for pages `current_url`, `page_title` and `dom_snapshot`. */
  details?: Record<string, unknown>;
  /** Logged, and never shown to a caller. */
  cause?: unknown;
}

/** The one error type. Its message, next step and details are safe to show to the caller. */
export class WheelhouseError extends Error {
  override readonly name = 'WheelhouseError';
  readonly code: ErrorCode;
  readonly next: string | undefined;
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.next = options.next;
    this.details = options.details ?? {};
  }

  withDetails(details: Record<string, unknown>): WheelhouseError {
    return new WheelhouseError(this.code, this.message, {
      next: this.next,
      details: { ...details, ...this.details },
      cause: this.cause,
    });
  }
}

// The codes that the OS, SQLite and PostgreSQL use for a full disk.
const DISK_FULL_CODES = ['ENOSPC', 'EDQUOT', 'SQLITE_FULL', '53100'];

export const isDiskFull = (error: unknown) => DISK_FULL_CODES.includes(systemCodeOf(error) ?? '');

/** Anything unforeseen becomes `internal`, with its text kept out of the message. */
export function toWheelhouseError(error: unknown): WheelhouseError {
  if (error instanceof WheelhouseError) return error;
  if (isDiskFull(error)) {
    return new WheelhouseError('resource_exhausted', "The disk that holds Wheelhouse's data is full.", {
      next: 'Have an admin make room on it. Wheelhouse then carries on by itself.',
      details: { outage: 'disk' },
      cause: error,
    });
  }
  return new WheelhouseError('internal', 'Something went wrong inside Wheelhouse.', {
    next: "Try again. If it keeps failing, the hub's log has the cause.",
    cause: error,
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
