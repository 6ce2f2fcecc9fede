import { WheelhouseError } from './errors.ts';

const WAIT =
  'Try again shortly. If it lasts, check that the server runs and the database exists, and check database_url.';

export function storeUnavailable(message: string, next = WAIT): WheelhouseError {
  return new WheelhouseError('unavailable', message, { next, details: { outage: 'store' } });
}

/** True for a full disk or an unreachable database: temporary faults that are not the call's own doing. */
export const isOutage = (error: WheelhouseError) => error.details.outage !== undefined;
