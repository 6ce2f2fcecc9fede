// Chromium relays console messages in turn with its replies. A page can log faster than that, and all replies then come
// late although nothing hangs.
import { createListeners } from '../../base/listeners.ts';
import { cpuTicksOf, statOf } from '../../base/process-table.ts';
import { pause } from '../../base/waiting.ts';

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
let floodedAt = 0;
let lateProbes = 0;
const floods = createListeners<void>();
/** When the last probe that was answered had been sent. */
let caughtUpTo = 0;

export function noteConsoleTraffic(characters: number): void {
  messages += 1 + characters / CHARACTERS_A_MESSAGE;
  if (messages < FLOOD) return;
  floodedAt = Date.now();
  floods.emit();
}

/** Listeners are called for each message of a flood. */
export const onConsoleFlood = floods.add;

/** Chromium goes on working through a flood after its last message, until it has answered a later probe. */
export const isConsoleFlooded = () => floodedAt > caughtUpTo && Date.now() - floodedAt < MAX_BACKLOG_MS;

const ticksOf = (pid: number | null) => cpuTicksOf(statOf(pid ?? 0));

/**
 * Awaits a probe of Chromium, unless Chromium is only behind with its work. It may take in much of a flood before it
 * reports any of it, so its processor time counts as a sign of life too.
 */
export async function probeThroughFlood(pid: number | null, probe: Promise<unknown>): Promise<void> {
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
}
