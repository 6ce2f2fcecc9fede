import type { ChildProcess } from 'node:child_process';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import { statOf } from '../../base/process-table.ts';
import { shorten } from '../../base/text.ts';
import { backoffMs, pause, untilAborted, within } from '../../base/waiting.ts';
import type { Part, ProcessName } from '../../protocol/commands/processes.ts';

export interface Launch<Value> {
  child: ChildProcess;
  /** Resolves when the process is ready for use. */
  ready: Promise<Value>;
  /** Its last output, for saying why it ended. */
  lastOutput(): string;
}

interface ProcessDefinition<Value> {
  name: ProcessName;
  /** `ended` aborts when this launch is over, however that came about. */
  launch(ended: AbortSignal): Promise<Launch<Value>>;
  /** Rejects or hangs when a process that runs no longer works. */
  probe?(value: Value): Promise<unknown>;
  /** Resolves with a reason to close a process that works, and start it again. */
  untilRestartNeeded?(ended: AbortSignal): Promise<string>;
  /** Shuts the process down cleanly. It is killed afterwards in any case. */
  close?(value: Value): Promise<void>;
  onFailure(reason: string): void;
  /** If given, an exit with code 0 is no failure, and this is called instead. The process is started again either way. */
  onQuit?(): void;
}

export interface Supervised<Value> {
  /** Waits while the process starts. Throws when it is stopped or keeps failing, unless `waitThroughFailures`. */
  ready(signal: AbortSignal, waitThroughFailures?: boolean): Promise<Value>;
  status(): Pick<Part, 'name' | 'state' | 'pid' | 'restarts' | 'last_failure'>;
  stop(): Promise<void>;
  start(): void;
}

const START_TIMEOUT_MS = 40_000;
const CLOSE_TIMEOUT_MS = 8000;
const PROBE_EVERY_MS = 3000;
const PROBE_TIMEOUT_MS = 20_000;
// A process that ran this long was healthy, so its next failure starts the back-off afresh.
const STABLE_MS = 30_000;

class Quit extends Error {}

/** Keeps one process running: restarts it with back-off when it ends, freezes or stops answering. */
export function supervise<Value>(definition: ProcessDefinition<Value>): Supervised<Value> {
  const { name } = definition;
  const label = name.replace('_', ' ');
  const changes = new EventTarget();
  let state: Part['state'] = 'stopped';
  let pid: number | null = null;
  let running: { value: Value } | undefined;
  let restarts = 0;
  let failedStarts = 0;
  let lastFailure: string | null = null;
  let loop: { stopping: AbortController; done: Promise<void> } | undefined;

  function setState(next: Part['state']): void {
    state = next;
    changes.dispatchEvent(new Event('change'));
  }

  async function watch(value: Value, childPid: number, ended: AbortSignal): Promise<never> {
    for (;;) {
      await pause(PROBE_EVERY_MS, ended);
      if (statOf(childPid)?.state === 'T') throw new Error('It froze.');
      const probe = definition.probe?.(value) ?? Promise.resolve();
      // A process that is exiting refuses the probe first, and its exit says better what happened.
      const answered = probe.catch(async (error: unknown) => {
        await pause(CLOSE_TIMEOUT_MS, ended);
        throw error;
      });
      await within(answered, PROBE_TIMEOUT_MS, () => new Error('It stopped answering.'));
    }
  }

  /** Runs the process once. Always rejects: with why it failed, or because it is being stopped. */
  async function runOnce(stopping: AbortSignal): Promise<void> {
    const ended = new AbortController();
    const { child, ready, lastOutput } = await definition.launch(AbortSignal.any([ended.signal, stopping]));
    const exited = new Promise<void>((resolve) => {
      const end = (how: string, quit = false) => {
        ended.abort(new (quit ? Quit : Error)(`${how} ${lastOutput()}`.trim()));
        resolve();
      };
      child.once('error', (error) => end(`It could not be run: ${error.message}.`));
      child.once('exit', (code, signal) => {
        const quit = code === 0 && state === 'running';
        running = undefined;
        // Its last output may still be on the way.
        setTimeout(end, 20, signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`, quit);
      });
    });
    pid = child.pid ?? null;
    const interrupted = AbortSignal.any([ended.signal, stopping]);
    let restartReason: string | undefined;
    try {
      const started = within(ready, START_TIMEOUT_MS, () => new Error('It did not become ready.'));
      const value = await untilAborted(started, interrupted);
      running = { value };
      failedStarts = 0;
      setState('running');
      const watching = watch(value, pid ?? 0, interrupted);
      const needed = definition.untilRestartNeeded?.(interrupted) ?? watching;
      restartReason = await untilAborted(Promise.race([watching, needed]), interrupted);
      throw new Error(restartReason);
    } catch (error) {
      const current = running;
      running = undefined;
      if ((stopping.aborted || restartReason) && current && definition.close) {
        const closed = definition.close(current.value).then(() => exited);
        await within(closed, CLOSE_TIMEOUT_MS, () => new Error('slow')).catch(() => undefined);
      }
      // A broken pipe is often the first sign of an exit, and the exit explains more.
      if (!stopping.aborted) await pause(100, ended.signal).catch(() => undefined);
      throw ended.signal.aborted && !restartReason ? ended.signal.reason : error;
    } finally {
      child.kill('SIGKILL');
      await exited;
      pid = null;
    }
  }

  async function keepRunning(stopping: AbortSignal): Promise<void> {
    let failures = 0;
    while (!stopping.aborted) {
      const startedAt = Date.now();
      const cause = await runOnce(stopping).catch((error: unknown) => error);
      if (stopping.aborted) return;
      failures = Date.now() - startedAt > STABLE_MS ? 1 : failures + 1;
      if (state !== 'running') failedStarts += 1;
      if (cause instanceof Quit && definition.onQuit) definition.onQuit();
      else {
        lastFailure = shorten(messageOf(cause), 2000);
        restarts += 1;
        definition.onFailure(lastFailure);
      }
      setState('restarting');
      await pause(backoffMs(failures, 100, 30_000), stopping).catch(() => undefined);
    }
  }

  function unavailableError(): WheelhouseError | undefined {
    if (state === 'stopped') {
      return new WheelhouseError('unavailable', `This browser's ${label} has been stopped.`, {
        next: 'Restart it from the admin page, or stop and start the browser.',
      });
    }
    if (failedStarts < 2) return undefined;
    return new WheelhouseError('unavailable', `This browser's ${label} cannot start. ${lastFailure}`, {
      next: 'Run `wheelhouse doctor`, and read `wheelhouse browser logs`.',
    });
  }

  return {
    async ready(signal, waitThroughFailures = false) {
      while (!running) {
        const refused = waitThroughFailures ? undefined : unavailableError();
        if (refused) throw refused;
        const changed = new Promise((resolve) => changes.addEventListener('change', resolve, { once: true, signal }));
        await untilAborted(changed, signal);
      }
      return running.value;
    },
    status: () => ({ name, state, pid, restarts, last_failure: lastFailure }),
    async stop() {
      loop?.stopping.abort();
      await loop?.done;
      loop = undefined;
      setState('stopped');
    },
    start() {
      if (loop) return;
      const stopping = new AbortController();
      failedStarts = 0;
      setState('starting');
      loop = { stopping, done: keepRunning(stopping.signal) };
    },
  };
}
