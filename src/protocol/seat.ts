// A seat identifies the callers that share a current tab: a credential's id, then `/` and a client name. A call from an
// MCP session adds the session's id, after a character that no header can hold.

const SEPARATOR = '\n';

/** A later session must sort after an earlier one. */
export const withSession = (seat: string, session: string) => `${seat}${SEPARATOR}${session}`;

export function splitSeat(text: string): { seat: string; session?: string } {
  const [seat = '', session] = text.split(SEPARATOR);
  return { seat, session };
}

export const credentialOfSeat = (seat: string) => seat.replace(/\/.*/s, '');
