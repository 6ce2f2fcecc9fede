import { withoutOtherTabsWork } from './shared-process.ts';
import { type FrameRecord, frameOf, type TraceEvent } from './trace-event.ts';

/** All that is kept of the browser's own process, which serves every tab. */
export const BROWSER_EVENTS = new Set([
  'TracingStartedInBrowser',
  'FrameCommittedInBrowser',
  'FrameDeletedInBrowser',
  'ResourceWillSendRequest',
]);
const HELPER_THREAD = /^(Compositor|ThreadPool)/;
/** An SVG image has a frame too, but none of these events. */
const SIGNS_OF_A_PAGE = new Set(['TimeStamp', 'FunctionCall', 'EvaluateScript', 'CommitLoad', 'ResourceSendRequest']);
/** The event by which Playwright hands elements to the walker, whose name no page may learn. */
const HANDOVER_CHANNEL = /^w[0-9a-f]{32}$/;

const threadOf = ({ pid, tid }: Pick<TraceEvent, 'pid' | 'tid'>) => `${pid}:${tid}`;
const profileOf = ({ pid, id }: TraceEvent) => `${pid}:${id}`;

/** In the order of time, so a frame comes after its parent. */
function framesOfTab(events: TraceEvent[], frames: Set<string>): FrameRecord[] {
  const records = events
    .filter(({ name }) => name === 'TracingStartedInBrowser' || name === 'FrameCommittedInBrowser')
    .sort((one, other) => one.ts - other.ts)
    .flatMap(({ args }) => args?.data?.frames ?? (args?.data as FrameRecord));
  for (const { frame, parent } of records) if (parent && frames.has(parent)) frames.add(frame);
  return records.filter(({ frame }) => frames.has(frame));
}

/**
 * Chromium traces the whole browser. This keeps only what is known to be one tab's.
 *
 * 1. Processes: those that held one of its frames, and a few events of the browser's own.
 * 2. Threads: the main one and the tab's workers. Service and shared workers serve other tabs too. Of the threads
 *    that draw and parse for all, only events without an address.
 * 3. An event that names a frame, a request or a CPU profile stays only if that is the tab's.
 * 4. Where another tab ran on the same main thread, `withoutOtherTabsWork` goes through it task by task.
 */
export function ownEvents(all: TraceEvent[], knownFrames: string[]) {
  const frames = new Set(knownFrames);
  const records = framesOfTab(all, frames);
  const processes = new Set(records.map(({ processId }) => processId));
  const inOwnFrame = (event: TraceEvent) => frames.has(frameOf(event) ?? '');
  const named = (name: string) => all.filter((event) => event.name === name && processes.has(event.pid));

  const threadsLike = (pattern: RegExp) => named('thread_name').filter(({ args }) => pattern.test(args?.name ?? ''));
  const mainThreads = threadsLike(/^CrRendererMain$/);
  const helpers = new Set(threadsLike(HELPER_THREAD).map(threadOf));
  const workers = new Set(
    named('TracingSessionIdForWorker')
      .filter(inOwnFrame)
      .map(({ pid, args }) => threadOf({ pid, tid: args?.data?.workerThreadId ?? -1 })),
  );
  const threads = new Set([...mainThreads.map(threadOf), ...workers]);
  const requests = new Set(
    named('ResourceSendRequest')
      .filter((event) => inOwnFrame(event) || workers.has(threadOf(event)))
      .map(({ args }) => args?.data?.requestId),
  );
  const profiles = new Set(
    named('Profile')
      .filter((event) => threads.has(threadOf(event)))
      .map(profileOf),
  );

  function isOwn(event: TraceEvent): boolean {
    const { name, cat, ph, pid, args } = event;
    if (ph === 'M') return name === 'process_name' || name === 'thread_name';
    if (frameOf(event) !== undefined && !inOwnFrame(event)) return false;
    if (args?.data?.requestId !== undefined) return requests.has(args.data.requestId);
    if (BROWSER_EVENTS.has(name)) return true;
    if (!processes.has(pid) || HANDOVER_CHANNEL.test(args?.data?.type ?? '')) return false;
    if (name === 'ProfileChunk') return profiles.has(profileOf(event));
    // The loader's own steps name addresses, but not whose they are. DevTools shows none of them.
    if (cat === 'loading' && !inOwnFrame(event)) return name === 'PaintTimingVisualizer::Viewport';
    return threads.has(threadOf(event)) || (helpers.has(threadOf(event)) && !JSON.stringify(args ?? {}).includes('/'));
  }

  function isOfAnotherPage(event: TraceEvent): boolean {
    if (!SIGNS_OF_A_PAGE.has(event.name) || frameOf(event) === undefined || inOwnFrame(event)) return false;
    return (
      !/^(CommitLoad|ResourceSendRequest)$/.test(event.name) || /^(https?|blob):/.test(event.args?.data?.url ?? '')
    );
  }

  const shared = new Set(all.filter(isOfAnotherPage).map(({ pid }) => pid));
  let events = all.filter(isOwn);
  for (const main of mainThreads.filter(({ pid }) => shared.has(pid))) {
    const onThread = all.filter(({ pid, tid }) => pid === main.pid && tid === main.tid);
    events = withoutOtherTabsWork(events, onThread, frames);
  }
  const mainProcess = records.findLast(({ frame }) => frame === knownFrames[0])?.processId ?? -1;
  return {
    events,
    addresses: [...new Set(records.map(({ url }) => url))],
    mainProcess,
    shared: shared.has(mainProcess),
  };
}
