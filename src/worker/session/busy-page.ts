import { listProcesses, parseStat, readProcFile } from '../../base/process-table.ts';
import { isBeingRead } from '../view/documents.ts';
import { answers, pageAnswers } from './page-answers.ts';
import type { Tab } from './tab.ts';

/** A fiftieth of a core, in clock ticks for each millisecond. On a crowded machine a renderer gets little more. */
const WORKING_TICKS_PER_MS = 0.002;

/**
 * Why a page does not answer:
 *
 * - `reading`: the walker is at work in it.
 * - `script`: another script is running.
 * - `drawing`: no script runs, and Chromium is parsing, laying out or painting.
 * - `stuck`: nothing runs.
 */
export type Silence = 'reading' | 'script' | 'drawing' | 'stuck';

/** Chromium does not say which renderer is a tab's, so any one counts. Only its main thread holds up a page. */
function rendererTicks(): Map<number, number> {
  const renderers = listProcesses().filter(({ pid }) => readProcFile(pid, 'cmdline')?.includes('--type=renderer'));
  return new Map(
    renderers.map(({ pid }) => {
      const thread = parseStat(readProcFile(pid, `task/${pid}/stat`) ?? '');
      return [pid, thread ? thread.userTicks + thread.systemTicks : 0];
    }),
  );
}

/** Undefined if the page answers within `ms`. */
export async function whySilent(tab: Tab, ms: number): Promise<Silence | undefined> {
  const before = rendererTicks();
  // Chromium interrupts a running script to answer the second, but not its own work.
  const [isWell, runsScript] = await Promise.all([
    pageAnswers(tab, ms),
    answers(tab.cdp.send('Performance.getMetrics'), ms),
  ]);
  if (isWell) return undefined;
  if (isBeingRead(tab.page)) return 'reading';
  if (runsScript) return 'script';
  const used = [...rendererTicks()].map(([pid, ticks]) => ticks - (before.get(pid) ?? ticks));
  return used.some((ticks) => ticks >= ms * WORKING_TICKS_PER_MS) ? 'drawing' : 'stuck';
}
