// Chromium relays console messages in turn with its replies. A page can log faster than that, and all replies then come
// late although nothing hangs.
import { statOf } from '../../base/process-table.ts';
import { pause } from '../../base/waiting.ts';

interface Sender {
  send(sessionId: string, method: string): Promise<unknown>;
}

/** So many messages between two answers to a probe are a flood. A long one counts as several. */
const FLOOD = 500;
const CHARACTERS_A_MESSAGE = 2000;
const MAX_BACKLOG_MS = 60_000;
const LATE_MS = 15_000;
/** After about a minute, a Chromium that is still behind counts as hung. */
const MAX_LATE_PROBES = 3;
/** Half a second of processor time while a probe waits. */
const WORKING_TICKS = 50;

let messages = 0;
let flood = { at: 0, sessionId: '' };
let lateProbes = 0;
const stopping = new Set<string>();
/** When the last probe that was answered had been sent. */
let caughtUpTo = 0;

export function noteConsoleTraffic(sessionId: string, characters: number): void {
  messages += 1 + characters / CHARACTERS_A_MESSAGE;
  if (messages >= FLOOD) flood = { at: Date.now(), sessionId };
}

/** Chromium goes on working through a flood after its last message, until it has answered a later probe. */
export const isConsoleFlooded = () => flood.at > caughtUpTo && Date.now() - flood.at < MAX_BACKLOG_MS;

/** One request at a time, since a further request would end whichever script runs next. */
function stopScript(router: Sender): void {
  const { sessionId } = flood;
  if (stopping.has(sessionId)) return;
  stopping.add(sessionId);
  router
    .send(sessionId, 'Runtime.terminateExecution')
    .catch(() => undefined)
    .finally(() => stopping.delete(sessionId));
}

function ticksOf(pid: number | null): number {
  const stat = statOf(pid ?? 0);
  return stat ? stat.userTicks + stat.systemTicks : 0;
}

/**
 * Awaits a probe of Chromium, unless Chromium is only behind with its work. It may take in much of a flood before it
 * reports any of it, so its processor time counts as a sign of life too. The script of a flood that goes on is stopped.
 */
export async function probeThroughFlood(router: Sender, pid: number | null, probe: Promise<unknown>): Promise<void> {
  const [sentAt, ticks] = [Date.now(), ticksOf(pid)];
  const caughtUp = probe.then(() => {
    messages = 0;
    caughtUpTo = Math.max(caughtUpTo, sentAt);
  });
  const answered = new AbortController();
  const isLate = await Promise.race([
    caughtUp.then(() => false),
    pause(LATE_MS, answered.signal).then(() => true),
  ]).finally(() => answered.abort());
  const isBehind = isLate && (isConsoleFlooded() || ticksOf(pid) - ticks >= WORKING_TICKS);
  lateProbes = isBehind && lateProbes < MAX_LATE_PROBES ? lateProbes + 1 : 0;
  if (lateProbes === 0) await probe;
  const goesOn = Date.now() - flood.at < LATE_MS / 5;
  if (lateProbes > 0 && goesOn) stopScript(router);
}
