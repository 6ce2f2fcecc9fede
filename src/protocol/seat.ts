// A seat is the name under which callers share a current tab: a credential's id, then `/` and whatever tells its
// clients apart. A call from an MCP session carries the session too, after a character that no header can hold.

const SEPARATOR = '\n';

/** A later session must sort after an earlier one. */
export const withSession = (seat: string, session: string) => `${seat}${SEPARATOR}${session}`;

export function splitSeat(text: string): { seat: string; session?: string } {
  const [seat = '', session] = text.split(SEPARATOR);
  return { seat, session };
}

export const credentialOfSeat = (seat: string) => seat.replace(/\/.*/s, '');
