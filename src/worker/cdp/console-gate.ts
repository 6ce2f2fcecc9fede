import { newId } from '../../base/ids.ts';
import { SIGNAL_PREFIX } from '../prompts/hook-signals.ts';
import { noteConsoleTraffic } from './console-traffic.ts';

/** Begins the console message that stands for dropped ones, and is followed by their number. No page knows it. */
export const DROPPED_PREFIX = `${newId('e')} dropped:`;

/** How many messages of a session are passed on at once, and how many more it earns in a second. */
const BURST = 300;
const PER_SECOND = 100;
/** Held messages are passed on after this pause in the flood, and no sooner after the last time than `REST_MS`. */
const PAUSE_MS = 50;
const REST_MS = 2000;
/** More than the log keeps of a message. */
const MAX_CHARACTERS = 8000;
const MAX_STACK_CHARACTERS = 4000;

const MESSAGES = new Set(['Runtime.consoleAPICalled', 'Runtime.exceptionThrown', 'Log.entryAdded']);
/** After one of these, Playwright could no longer tell whose a held message is. */
const ENDINGS = /^(Page\.frameNavigated|Runtime\.executionContext(sCleared|Destroyed)|Inspector\.targetCrashed)$/;

interface CdpEvent {
  sessionId?: string;
  method?: string;
  params?: Record<string, unknown>;
}

interface Flow {
  allowance: number;
  countedAt: number;
  held: CdpEvent[];
  dropped: number;
  releasedAt: number;
  timer?: NodeJS.Timeout;
}

interface Params {
  args?: { value?: unknown }[];
  entry?: { source?: string };
  sessionId?: string;
  targetInfo?: { type: string };
}

/** Cuts every long text within a message, and says how much. An error's description keeps its stack, at its end. */
function clip(value: object): number {
  let cut = 0;
  for (const key in value) {
    const inner: unknown = Reflect.get(value, key);
    if (inner && typeof inner === 'object') cut += clip(inner);
    if (typeof inner !== 'string' || inner.length <= MAX_CHARACTERS + MAX_STACK_CHARACTERS) continue;
    const stack = key === 'description' ? /\n {4}at .*/s.exec(inner.slice(-MAX_STACK_CHARACTERS))?.[0] : undefined;
    // A slice alone would keep the whole text alive.
    Reflect.set(value, key, Buffer.from(inner.slice(0, MAX_CHARACTERS) + (stack ?? '')).toString());
    cut += inner.length - MAX_CHARACTERS;
  }
  return cut;
}

export interface LogRules {
  /** How many messages a page's log keeps. */
  capacity: number;
  /** What a page logs during a private takeover must not reach the log after it. */
  isPrivate(): boolean;
}

interface Deps extends LogRules {
  deliver(event: CdpEvent): void;
  send(sessionId: string, method: string, params: object): Promise<unknown>;
}

/**
 * Stands between the pipe and Playwright, which spends far longer on a console message than a page does. A flood would
 * put every reply behind minutes of such work.
 *
 * 1. A session's messages pass at once while it stays within its allowance.
 * 2. Past that they are held. Only as many as the log keeps are, and the older ones are counted.
 * 3. The count and the held messages are passed on when the flood pauses, the document ends, or the log is read.
 */
export function createConsoleGate({ deliver, send, capacity, isPrivate }: Deps) {
  const flows = new Map<string, Flow>();
  const workers = new Set<string>();

  function release(sessionId: string): void {
    const flow = flows.get(sessionId);
    if (!flow?.held.length) return;
    clearTimeout(flow.timer);
    const all = flow.held.splice(0);
    const dropped = flow.dropped + Math.max(0, all.length - capacity);
    Object.assign(flow, { dropped: 0, releasedAt: Date.now(), timer: undefined });
    if (dropped > 0) {
      const entry = { source: 'other', level: 'verbose', text: DROPPED_PREFIX + dropped, timestamp: Date.now() };
      const params = { type: 'debug', args: [{ type: 'string', value: entry.text }], timestamp: entry.timestamp };
      // Playwright takes a page's message only with a living context, which a log entry does not need.
      if (workers.has(sessionId)) deliver({ sessionId, method: 'Runtime.consoleAPICalled', params });
      else deliver({ sessionId, method: 'Log.entryAdded', params: { entry } });
    }
    for (const event of all.slice(-capacity)) deliver(event);
    // The page keeps each logged object for as long as a session may ask for it.
    send(sessionId, 'Runtime.releaseObjectGroup', { objectGroup: 'console' }).catch(() => undefined);
  }

  function hold(sessionId: string, flow: Flow, event: CdpEvent): void {
    if (flow.held.push(event) >= 2 * capacity) flow.dropped += flow.held.splice(0, capacity).length;
    const hasRested = () => Date.now() - flow.releasedAt >= REST_MS;
    const onPause = () => (hasRested() ? release(sessionId) : flow.timer?.refresh());
    flow.timer = flow.timer?.refresh() ?? setTimeout(onPause, PAUSE_MS).unref();
    // The reply to the action that caused an error tells of it.
    if (event.method === 'Runtime.exceptionThrown' && hasRested()) release(sessionId);
  }

  function isAllowed(flow: Flow): boolean {
    const now = Date.now();
    flow.allowance = Math.min(BURST, flow.allowance + ((now - flow.countedAt) * PER_SECOND) / 1000);
    flow.countedAt = now;
    if (flow.allowance < 1) return false;
    flow.allowance -= 1;
    return true;
  }

  function flowOf(key: string): Flow {
    const flow = flows.get(key) ?? { allowance: BURST, countedAt: Date.now(), held: [], dropped: 0, releasedAt: 0 };
    flows.set(key, flow);
    return flow;
  }

  function onMessage(sessionId: string, event: CdpEvent, { args, entry }: Params): void {
    const first = args?.[0]?.value;
    // The worker's hooks in a page must be heard during a flood too, but a page can imitate them.
    const isSignal = typeof first === 'string' && first.startsWith(SIGNAL_PREFIX);
    if (isSignal && isAllowed(flowOf(`${sessionId} signals`))) return void deliver(event);
    // It repeats what the worker's own session reports, and Playwright ignores it.
    if (entry?.source === 'worker') return;
    noteConsoleTraffic(clip(event));
    const flow = flowOf(sessionId);
    if (flow.held.length === 0 && isAllowed(flow)) deliver(event);
    else if (!isPrivate()) hold(sessionId, flow, event);
  }

  function forget(sessionId: string): void {
    release(sessionId);
    for (const key of [sessionId, `${sessionId} signals`]) flows.delete(key);
    workers.delete(sessionId);
  }

  return {
    /** Takes each event that is meant for Playwright. */
    pass(event: CdpEvent): void {
      const { sessionId, method = '' } = event;
      const params: Params = event.params ?? {};
      if (sessionId && MESSAGES.has(method)) return void onMessage(sessionId, event, params);
      const child = params.sessionId;
      if (child && method === 'Target.detachedFromTarget') forget(child);
      else if (child && params.targetInfo?.type.endsWith('worker')) workers.add(child);
      else if (sessionId && ENDINGS.test(method)) release(sessionId);
      deliver(event);
    },
    /** Resolves when Playwright has told its listeners of all that was held. */
    async releaseAll(): Promise<void> {
      for (const sessionId of flows.keys()) release(sessionId);
      await new Promise(setImmediate);
      await new Promise(setImmediate);
    },
  };
}
