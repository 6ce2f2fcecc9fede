import { WheelhouseError } from './errors.ts';

export function storeIsAway(message: string, cause?: unknown): WheelhouseError {
  return new WheelhouseError('unavailable', message, {
    next: 'Try again shortly. If it lasts, check that the server runs and the database exists, and check database_url.',
    details: { outage: 'store' },
    cause,
  });
}

/** A full disk or a store that is away: it strikes anywhere in a call, says nothing about that call, and passes. */
export const isOutage = (error: WheelhouseError) => error.details.outage !== undefined;
