import { WheelhouseError } from '../../base/errors.ts';
import { untilAborted } from '../../base/waiting.ts';
import * as commands from '../../protocol/commands/performance.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import { tabClosed } from '../session/interruptions.ts';
import { urlOf } from '../session/tab.ts';
import { authorizeOn, READ_INTENT, type TabCall } from '../session/tab-command.ts';
import { completeReport } from './complete-report.ts';
import { alreadyRecording, createRecording, type Recording } from './recording.ts';
import { runAnalysis } from './run-analysis.ts';

const MAX_QUIET_WAIT_MS = 10_000;
/** Kept free before the call's deadline, for reading the trace. */
const ANALYSIS_MS = 15_000;

const lost = (why: string) =>
  new WheelhouseError('failed_precondition', `The recording was discarded: ${why}.`, { next: 'Measure again.' });

/**
 * A measurement is several commands, because the hub runs each measured step between them as a call of its own. So a
 * recording ends by itself too: at its call's deadline, when its tab closes, and when a person takes the wheel.
 */
export const performanceTraces: Feature = (session) => {
  const { host, context, tabs, views, onTab } = session;
  let current: { id: string; recording: Recording; timer: NodeJS.Timeout } | undefined;

  async function discard(reason: WheelhouseError): Promise<void> {
    if (!current) return;
    const { recording, timer } = current;
    current = undefined;
    clearTimeout(timer);
    await recording.discard(reason);
  }

  const discardById = (id: string) => (current?.id === id ? discard(lost('its call has ended')) : undefined);

  function find(id: string): Recording {
    if (current?.id !== id) throw lost('its tab closed, or Chromium restarted');
    return current.recording;
  }

  const stopFollowing = host.takeover.onChange((mode) => {
    if (mode !== 'none') void discard(lost('a person took the wheel'));
  });
  context.once('close', stopFollowing);
  tabs.onClosed((tab) => {
    if (tab === current?.recording.tab) void discard(tabClosed(tab));
  });

  async function start({ id, useCache }: { id: string; useCache: boolean }, { tab, call, signal, authorize }: TabCall) {
    // The trace begins on the page that the tab shows now.
    await authorize(READ_INTENT);
    if (host.takeover.mode === 'private') throw lost('a person has the wheel in private');
    if (current) throw alreadyRecording();
    const recording = createRecording(session, tab);
    current = { id, recording, timer: setTimeout(() => discardById(id), call.deadline - Date.now()).unref() };
    await untilAborted(recording.start(useCache), signal).catch(async (error) => {
      await discardById(id);
      throw error;
    });
    return { url: urlOf(tab), isFormAnswer: session.provenance.current(tab)?.post === true };
  }

  return [
    onTab(commands.startBeforeOpening, { use: 'open', immediate: true }, start),
    onTab(commands.startInPage, { use: 'act', immediate: true }, start),

    handle(commands.awaitQuiet, async ({ id }, call) => {
      const { tab, awaitQuiet, signal } = find(id);
      const until = Math.min(Date.now() + MAX_QUIET_WAIT_MS, call.deadline - ANALYSIS_MS);
      return { quiet: await awaitQuiet(views.of(tab.page), until, AbortSignal.any([signal, call.signal])) };
    }),

    handle(commands.finishRecording, async ({ id, compress }, call) => {
      const recording = find(id);
      const { tab, frames } = recording;
      const signal = AbortSignal.any([recording.signal, call.signal]);
      try {
        const { chunks, cut } = await untilAborted(recording.stop(), signal);
        views.beginCall(tab.page);
        await authorizeOn(tab, call, READ_INTENT);
        views.rememberTypedSecrets();
        const job = { frames, compress, secrets: host.masker.secrets.all() };
        const { trace, ...analysis } = await runAnalysis(host, job, chunks, signal);
        return { url: urlOf(tab), report: await completeReport(session, tab, analysis, signal), cut, trace };
      } finally {
        await discardById(id);
      }
    }),

    handle(commands.discardRecording, async ({ id }) => {
      await discardById(id);
      return {};
    }),
  ];
};
