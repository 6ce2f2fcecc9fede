import type { CDPSession } from 'playwright-core';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { untilAborted, within } from '../../base/waiting.ts';
import type { SessionDeps } from '../session/feature.ts';
import type { Tab } from '../session/tab.ts';
import { watchQuiet } from './quiet.ts';

/** As DevTools records, but for screenshots and the text of scripts, which could not be masked. */
const CATEGORIES = [
  'blink.console',
  'blink.user_timing',
  'devtools.timeline',
  'disabled-by-default-devtools.timeline',
  'disabled-by-default-devtools.timeline.frame',
  'disabled-by-default-devtools.timeline.stack',
  'disabled-by-default-layout_shift.debug',
  'disabled-by-default-v8.cpu_profiler',
  'loading',
  'rail',
  'v8',
  'v8.execute',
];
const BUFFER_KB = 32 * 1024;
const CHUNK_BYTES = 512 * 1024;
const MARK_WAIT_MS = 500;
const PROFILER_WAIT_MS = 2000;
const DETACH_WAIT_MS = 1000;

export type Recording = ReturnType<typeof createRecording>;

export const alreadyRecording = () =>
  new WheelhouseError('failed_precondition', 'This browser is already recording a performance trace.', {
    next: 'Chromium records one at a time. Try again when that call has ended, or use another browser.',
  });

async function* chunksOf(cdp: CDPSession, handle: string): AsyncIterable<Uint8Array> {
  for (let ended = false; !ended; ) {
    const { data, base64Encoded, eof } = await cdp.send('IO.read', { handle, size: CHUNK_BYTES });
    yield Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
    ended = eof;
  }
}

/** One trace of one tab. It has a CDP session of its own, so that all it switches on ends with that session. */
export function createRecording({ views }: SessionDeps, tab: Tab) {
  const ended = new AbortController();
  const attaching = tab.page.context().newCDPSession(tab.page);
  const quiet = watchQuiet(tab);
  // A blank frame never navigates, so the trace does not say whose it is.
  const frames = [tab.loading.mainFrameId];
  const noteFrame = ({ frameId }: { frameId: string }) => void frames.push(frameId);
  tab.cdp.on('Page.frameAttached', noteFrame);

  /** Has every other tab leave an event in the trace, which shows whether it shares a process with this one. */
  async function markOtherTabs(): Promise<void> {
    const others = views.documents().filter(({ page }) => page !== tab.page);
    const oneForEachSession = new Map(others.map((document) => [document.cdp, document.uniqueId]));
    const marks = [...oneForEachSession].map(([cdp, uniqueContextId]) =>
      cdp.send('Runtime.evaluate', { expression: 'console.timeStamp()', uniqueContextId }),
    );
    await within(Promise.allSettled(marks), MARK_WAIT_MS, () => new Error('A tab is busy.')).catch(() => {});
  }

  async function start(useCache: boolean): Promise<void> {
    const cdp = await attaching;
    if (!useCache) {
      // Chromium applies both at once, but answers only when the page does, which may be stuck.
      cdp.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }).catch(() => {});
      cdp.send('Network.setCacheDisabled', { cacheDisabled: true }).catch(() => {});
    }
    const traceConfig = {
      recordMode: 'recordUntilFull' as const,
      traceBufferSizeInKb: BUFFER_KB,
      includedCategories: CATEGORIES,
      excludedCategories: ['*'],
    };
    await cdp.send('Tracing.start', { transferMode: 'ReturnAsStream', traceConfig }).catch((error) => {
      throw /already/i.test(messageOf(error)) ? alreadyRecording() : error;
    });
    // The profiler starts with the page's next script, and holds it up. That should not be the measured action's.
    const profiling = tab.cdp.send('Runtime.evaluate', { expression: '(() => {})()' });
    await Promise.allSettled([within(profiling, PROFILER_WAIT_MS, () => new Error('Busy.')), markOtherTabs()]);
  }

  async function stop() {
    const cdp = await attaching;
    await markOtherTabs();
    const complete = new Promise<{ stream?: string; dataLossOccurred: boolean }>((resolve) =>
      cdp.once('Tracing.tracingComplete', resolve),
    );
    await cdp.send('Tracing.end');
    const { stream = '', dataLossOccurred } = await complete;
    return { chunks: chunksOf(cdp, stream), cut: dataLossOccurred };
  }

  return {
    tab,
    frames,
    /** Aborts when the recording is discarded, with the reason. */
    signal: ended.signal,
    start: (useCache: boolean) => untilAborted(start(useCache), ended.signal),
    awaitQuiet: quiet.wait,
    /** The trace as Chromium wrote it: unmasked, and of the whole browser. */
    stop: () => untilAborted(stop(), ended.signal),
    async discard(reason: WheelhouseError): Promise<void> {
      ended.abort(reason);
      quiet.stop();
      tab.cdp.off('Page.frameAttached', noteFrame);
      const detaching = attaching.then((cdp) => cdp.detach()).catch(() => {});
      // Detaching waits for the page, which may be stuck or show a dialog. The trace must not go on meanwhile.
      await within(detaching, DETACH_WAIT_MS, () => reason).catch(() => {
        attaching.then((cdp) => cdp.send('Tracing.end')).catch(() => {});
      });
    },
  };
}
