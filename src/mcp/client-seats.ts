import { createHash, randomBytes } from 'node:crypto';
import { withSession } from '../protocol/seat.ts';
import type { Store } from '../store/store.ts';

/** How long a new session keeps its place with no stream open and no call made. */
const CONNECTING_MS = 3000;
const MAX_PLACES = 1000;
const MAX_GROUPS = 10_000;

/**
 * The digest of the client's name, its place, what makes the session unique (which begins with the time), and marks
 * if the client declared URL elicitation and MCP Apps.
 */
const SESSION_ID = /^([0-9a-f]{8})\.(\d{1,4})\.([0-9a-z]{25})(\.links)?(\.apps)?$/;

interface Place {
  session: string;
  streams: number;
  connectingUntil: number;
  calls: number;
  usedAt: number;
}

interface SessionEvent {
  seat: string;
  sessionId: string;
  kind: 'began' | 'called' | 'stream opened' | 'stream closed' | 'ended';
}

const digestOf = (name: string) => createHash('sha256').update(name).digest('hex').slice(0, 8);

/** The 2026 protocol has no sessions: each request names its client, and nothing tells two of one name apart. */
export const seatOfName = (seat: string, name: string) => `${seat}/mcp.${digestOf(name)}`;

/** Nothing for an id that no hub gave out. */
export function seatOfSession(seat: string, sessionId: string): string | undefined {
  const [, digest, place, session] = SESSION_ID.exec(sessionId) ?? [];
  return session && withSession(`${seat}/mcp.${digest}.${place}`, session);
}

export const sessionOpensLinks = (sessionId: string) => SESSION_ID.exec(sessionId)?.[4] !== undefined;
export const sessionShowsApps = (sessionId: string) => SESSION_ID.exec(sessionId)?.[5] !== undefined;

export type ClientSessions = ReturnType<typeof createClientSessions>;

/**
 * Gives the MCP clients of one token a seat each, and gives one that reconnects its seat back.
 *
 * 1. The clients of one token and one name form a group with numbered places. A place is a seat.
 * 2. A new session takes a place whose client has gone, or else a new one. A client is there while its event stream
 *    is open, which the SDKs keep for as long as they are connected.
 * 3. The session id spells out the place, so any replica serves any request, also after a restart. Only the choice
 *    of a place needs memory. If that gives one place to two clients, the worker parts them (seat-sessions.ts).
 */
export function createClientSessions({ replicas }: Pick<Store, 'replicas'>) {
  const groups = new Map<string, Map<number, Place>>();
  let lastBegunAt = 0;

  function placesOf(seat: string, digest: string): Map<number, Place> {
    const key = `${seat} ${digest}`;
    const places = groups.get(key) ?? new Map();
    groups.delete(key);
    groups.set(key, places);
    for (const oldest of groups.keys()) {
      if (groups.size <= MAX_GROUPS) break;
      groups.delete(oldest);
    }
    return places;
  }

  function apply({ seat, sessionId, kind }: SessionEvent): void {
    const [, digest, number, session] = SESSION_ID.exec(sessionId) ?? [];
    if (!digest || !session) return;
    const places = placesOf(seat, digest);
    const known = places.get(Number(number));
    if (known && known.session > session) return;
    const place = known?.session === session ? known : { session, streams: 0, connectingUntil: 0, calls: 0, usedAt: 0 };
    places.set(Number(number), place);
    place.usedAt = Date.now();
    place.connectingUntil = kind === 'began' ? Date.now() + CONNECTING_MS : 0;
    if (kind === 'called') place.calls++;
    if (kind === 'stream opened') place.streams++;
    if (kind === 'stream closed') place.streams = Math.max(0, place.streams - 1);
    if (kind === 'ended') place.streams = 0;
  }

  function note(seat: string, sessionId: string, kind: SessionEvent['kind']): void {
    const [, digest, number] = SESSION_ID.exec(sessionId) ?? [];
    if (!digest) return;
    // The other replicas need to know of a session's first two calls only.
    const isNews = kind !== 'called' || (placesOf(seat, digest).get(Number(number))?.calls ?? 0) < 2;
    if (isNews) replicas.publish('mcp session', { seat, sessionId, kind });
    apply({ seat, sessionId, kind });
  }

  function choosePlace(places: Map<number, Place>): number {
    const free = [...places].filter(([, place]) => place.streams === 0 && place.connectingUntil < Date.now());
    // A session that made a single call was most likely that of a client which connects for each.
    free.sort(([, a], [, b]) => Number(b.calls === 1) - Number(a.calls === 1) || b.usedAt - a.usedAt);
    const unused = Array.from({ length: places.size + 1 }, (_, index) => index + 1).find((each) => !places.has(each));
    return free[0]?.[0] ?? Math.min(unused ?? 1, MAX_PLACES);
  }

  replicas.subscribe('mcp session', (event) => apply(event as SessionEvent));

  return {
    note,
    /** Returns the id of a new session. */
    begin(seat: string, name: string, { opensLinks = false, showsApps = false } = {}): string {
      const digest = digestOf(name);
      lastBegunAt = Math.max(Date.now(), lastBegunAt + 1);
      const unique = lastBegunAt.toString(36).padStart(9, '0') + randomBytes(8).toString('hex');
      const marks = `${opensLinks ? '.links' : ''}${showsApps ? '.apps' : ''}`;
      const sessionId = `${digest}.${choosePlace(placesOf(seat, digest))}.${unique}${marks}`;
      note(seat, sessionId, 'began');
      return sessionId;
    },
  };
}
