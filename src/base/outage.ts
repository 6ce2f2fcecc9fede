import { WheelhouseError } from './errors.ts';

const WAIT =
  'Try again shortly. If it lasts, check that the server runs and the database exists, and check database_url.';

export function storeIsAway(message: string, next = WAIT): WheelhouseError {
  return new WheelhouseError('unavailable', message, { next, details: { outage: 'store' } });
}

/** A full disk or a store that is away: it strikes anywhere in a call, says nothing about that call, and passes. */
export const isOutage = (error: WheelhouseError) => error.details.outage !== undefined;
