import { splitSeat } from '../../protocol/seat.ts';

const MAX_SEATS = 200;

type Entries = [seat: string, session: string][];

export type SeatSessions = ReturnType<typeof createSeatSessions>;

/**
 * The hub gives a new MCP session the seat of one that seems to have ended. If the older session calls again, they are
 * two clients after all, and the older one gets a new seat.
 */
export function createSeatSessions(saved: Entries = []) {
  const newest = new Map(saved);
  return {
    /** The seat for a call that the hub sent under this name. */
    seatOf(name: string): string {
      const { seat, session } = splitSeat(name);
      if (session === undefined) return seat;
      if (session < (newest.get(seat) ?? '')) return `${seat}.${session}`;
      newest.delete(seat);
      newest.set(seat, session);
      for (const oldest of newest.keys()) if (newest.size > MAX_SEATS) newest.delete(oldest);
      return seat;
    },
    entries: (): Entries => [...newest],
  };
}
