import { z } from 'zod';
import { ERROR_CODES, WheelhouseError } from '../base/errors.ts';

/** An error as it crosses the worker link, the ops link and the API. */
export const failureSchema = z.object({
  error_code: z.enum(ERROR_CODES),
  message: z.string(),
  next_step: z.string().optional(),
  details: z.record(z.string(), z.unknown()),
});
export type Failure = z.infer<typeof failureSchema>;

export function toFailure(error: WheelhouseError): Failure {
  return { error_code: error.code, message: error.message, next_step: error.next, details: error.details };
}

export function fromFailure(failure: Failure): WheelhouseError {
  return new WheelhouseError(failure.error_code, failure.message, {
    next: failure.next_step,
    details: failure.details,
  });
}
