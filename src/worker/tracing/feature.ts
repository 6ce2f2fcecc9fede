import type { BrowserContext } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { discardTrace, startTracing, stopTracing } from '../../protocol/commands/tracing.ts';
import type { ShownAs } from '../../protocol/intent.ts';
import { type Call, type Handler, handle } from '../call.ts';
import { stage } from '../files/staging.ts';
import { createReadCheck } from '../guard/read-rules.ts';
import type { Feature, SessionDeps } from '../session/feature.ts';
import { followPrivateTakeovers } from './assets.ts';
import { runTraced } from './calls.ts';
import { createConsoleRecorder } from './console.ts';
import { createNetworkRecorder } from './network.ts';
import { createRecording, type Recording } from './recording.ts';
import { createSpool, type EventRecord, removeSpool, reopenSpool, type Spool } from './spool.ts';

const SHOWN_AS: Record<Exclude<EventRecord['kind'], 'note'>, ShownAs> = {
  action: 'browser_snapshot',
  dom: 'browser_snapshot',
  picture: 'browser_take_screenshot',
  request: 'browser_network_requests',
  console: 'browser_console_messages',
};

const recordings = new WeakMap<SessionDeps, Recording>();

/** Runs a command, as a part of the session's trace if one is being recorded. */
export function runCommand(session: SessionDeps, handler: Handler, params: unknown, call: Call): Promise<unknown> {
  const recording = recordings.get(session);
  const isTraced = recording?.isOn() && call.seat && !handler.command.name.startsWith('tracing.');
  return recording && isTraced ? runTraced(recording, handler, params, call) : handler.run(params, call);
}

/** Listens until `finish`. */
function record(session: SessionDeps, spool: Spool) {
  const recording = createRecording(session, spool);
  const network = createNetworkRecorder(recording);
  const followConsole = createConsoleRecorder(recording);
  const listening = new AbortController();
  const followed = new WeakSet<BrowserContext>();

  const stopFollowing = session.host.takeover.onChange((mode) => {
    if (mode !== 'private') return;
    recording.notePrivate();
    const when = { startTime: spool.timeOf(), endTime: spool.timeOf() };
    const title = 'A person took the wheel in private. Nothing of that is recorded';
    const event = { type: 'action', callId: newId('call'), title, class: 'Wheelhouse', method: 'takeover', params: {} };
    spool.add({ kind: 'note', url: '', from: [], event: { ...event, ...when } });
  });
  session.context.once('close', stopFollowing);
  recordings.set(session, recording);

  return {
    spool,
    follow(context: BrowserContext): void {
      if (followed.has(context) || listening.signal.aborted) return;
      followed.add(context);
      network.follow(context, listening.signal);
      followConsole(context, listening.signal);
    },
    async finish(): Promise<void> {
      if (recordings.get(session) === recording) recordings.delete(session);
      session.context.off('close', stopFollowing);
      stopFollowing();
      listening.abort();
      network.flush();
      await Promise.all(recording.pending);
    },
  };
}

/** A trace spans sites, so policy is asked about each of them for whoever takes it. */
function createRecordCheck(call: Call) {
  const check = createReadCheck(call);
  return async ({ kind, url: page, frames = [] }: EventRecord): Promise<boolean> => {
    if (kind === 'note') return true;
    const asking = [page, ...frames].map((url) =>
      check({ action: SHOWN_AS[kind], url, sentence: 'Put a page into the trace' }),
    );
    return (await Promise.all(asking)).every((refusal) => !refusal);
  };
}

export const tracing: Feature = (session) => {
  const { host, tabs, views } = session;
  const earlier = reopenSpool(host.spec);
  let trace = earlier && record(session, earlier);
  /** The trace that a caller has tried to save. If that failed, a new one may take its place. */
  let offered: Spool | undefined;
  followPrivateTakeovers(session);
  tabs.onOpened(({ page }) => trace?.follow(page.context()));
  session.beforeClose(async () => trace?.finish());

  return [
    handle(startTracing, async () => {
      if (trace?.spool.isRecording()) {
        throw new WheelhouseError('failed_precondition', 'This browser is recording a trace already.', {
          next: 'Save it with browser_stop_tracing first.',
        });
      }
      if (trace && trace.spool !== offered) {
        throw new WheelhouseError('failed_precondition', "This browser's last trace has ended, and is not saved.", {
          next: 'Save it with browser_stop_tracing first.',
        });
      }
      void trace?.finish();
      trace = record(session, createSpool(host.spec));
      for (const { page } of tabs.list()) trace.follow(page.context());
      return {};
    }),

    handle(stopTracing, async (_, call) => {
      if (!trace) {
        throw new WheelhouseError('failed_precondition', 'This browser is recording no trace.', {
          next: 'Start one with browser_start_tracing.',
        });
      }
      const { spool, finish } = trace;
      offered = spool;
      await finish();
      if (spool.isRecording()) spool.end('stopped');
      views.rememberTypedSecrets();
      const mayRead = createRecordCheck(call);
      const counts = { action: 0, dom: 0, picture: 0, request: 0, console: 0, note: 0 };
      let withheld = false;
      async function include(record: EventRecord): Promise<boolean> {
        call.signal.throwIfAborted();
        const allowed = await mayRead(record);
        if (allowed) counts[record.kind]++;
        else withheld = true;
        return allowed;
      }
      const { archiveOf } = await import('./archive.ts');
      const staged = await stage(host.spec, archiveOf(spool, host.masker, include));
      const { ending = 'stopped', dropped = false } = spool.state;
      return {
        ...staged,
        ending,
        dropped,
        withheld,
        actions: counts.action,
        requests: counts.request,
        messages: counts.console,
      };
    }),

    handle(discardTrace, async () => {
      // Another client may have begun the next one meanwhile.
      if (trace?.spool.isRecording()) return {};
      trace = undefined;
      removeSpool(host.spec);
      return {};
    }),
  ];
};
