import {
  cpuTicksOf,
  familyOf,
  listProcesses,
  type ProcessStat,
  readProcFile,
  statOf,
} from '../../base/process-table.ts';
import { pause } from '../../base/waiting.ts';
import { isConsoleFlooded, onConsoleFlood } from '../cdp/console-traffic.ts';
import type { CdpRouter } from '../cdp/router.ts';
import { answers } from '../session/page-answers.ts';

/** How far Chromium may fall behind, and how long a page runs between two looks at that. */
const BEHIND_MS = 200;
const MAX_PAUSE_MS = 10_000;
/** A tenth of a core, in clock ticks of `BEHIND_MS`. */
const BUSY_TICKS = 2;

const renderersOf = (chromiumPid: number) =>
  familyOf(chromiumPid, listProcesses()).filter(({ pid }) => readProcFile(pid, 'cmdline')?.includes('--type=renderer'));

function signal({ pid, startTicks }: ProcessStat, name: 'SIGSTOP' | 'SIGCONT'): void {
  try {
    if (statOf(pid)?.startTicks === startTicks) process.kill(pid, name);
  } catch {
    // It has just ended.
  }
}

/**
 * A page can log several times as fast as Chromium relays its messages, and nothing in Chromium makes it wait. Every
 * command queues behind them, even one that would stop the script. So during a flood, whenever Chromium is behind,
 * the renderers that are busy are paused until it has caught up.
 */
export function brakeConsoleFloods(router: CdpRouter, chromiumPid: number, ended: AbortSignal): void {
  const catchesUp = (ms: number) => answers(router.send(undefined, 'Browser.getVersion'), ms);
  let isBraking = false;

  async function brakeIfBehind(): Promise<void> {
    const renderers = renderersOf(chromiumPid);
    const [keepsUp] = await Promise.all([catchesUp(BEHIND_MS), pause(BEHIND_MS)]);
    if (keepsUp) return;
    const busy = renderers.filter((before) => cpuTicksOf(statOf(before.pid)) - cpuTicksOf(before) >= BUSY_TICKS);
    for (const renderer of busy) signal(renderer, 'SIGSTOP');
    await catchesUp(MAX_PAUSE_MS);
    for (const renderer of busy) signal(renderer, 'SIGCONT');
  }

  const stopListening = onConsoleFlood(async () => {
    if (isBraking) return;
    isBraking = true;
    while (isConsoleFlooded() && !ended.aborted) await brakeIfBehind();
    isBraking = false;
  });
  ended.addEventListener('abort', stopListening);
}
