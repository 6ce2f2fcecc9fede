import { cpuTicksOf, listProcesses, readProcFile } from '../../base/process-table.ts';
import { isBeingRead } from '../view/documents.ts';
import { answers, pageAnswers } from './page-answers.ts';
import type { Tab } from './tab.ts';

/** A twentieth of a core, in clock ticks for each millisecond. On a crowded machine a renderer gets little more. */
const WORKING_TICKS_PER_MS = 0.005;

/**
 * Why a page does not answer:
 *
 * - `reading`: the walker is at work in it.
 * - `script`: another script is running.
 * - `drawing`: no script runs, and Chromium is parsing, laying out or painting.
 * - `stuck`: nothing runs.
 */
export type Silence = 'reading' | 'script' | 'drawing' | 'stuck';

/** Chromium does not say which renderer is a tab's, and a page also waits for its compositor, so any process counts. */
function chromiumTicks(): Map<number, number> {
  const isChromium = (pid: number) => /--type=|--remote-debugging-pipe/.test(readProcFile(pid, 'cmdline') ?? '');
  const processes = listProcesses().filter(({ pid }) => isChromium(pid));
  return new Map(processes.map((stat) => [stat.pid, cpuTicksOf(stat)]));
}

/** Undefined if the page answers within `ms`. */
export async function whySilent(tab: Tab, ms: number): Promise<Silence | undefined> {
  const before = chromiumTicks();
  // Chromium interrupts a running script to answer the second, but not its own work.
  const [isWell, runsScript] = await Promise.all([
    pageAnswers(tab, ms),
    answers(tab.cdp.send('Performance.getMetrics'), ms),
  ]);
  if (isWell) return undefined;
  if (isBeingRead(tab.page)) return 'reading';
  if (runsScript) return 'script';
  const used = [...chromiumTicks()].map(([pid, ticks]) => ticks - (before.get(pid) ?? ticks));
  return used.some((ticks) => ticks >= ms * WORKING_TICKS_PER_MS) ? 'drawing' : 'stuck';
}
