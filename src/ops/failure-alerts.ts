import { Mutex } from 'async-mutex';
import { WheelhouseError } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import type { OpsSettings } from '../config/sections/ops.ts';
import type { Notifier } from '../guard/notifier.ts';
import type { RateLimits } from '../guard/rate-limits.ts';
import type { Journal } from '../journal/journal.ts';
import type { JournalEntry } from '../protocol/api/journal.ts';

interface Deps {
  settings: OpsSettings;
  logger: Logger;
  publicUrl: string;
  journal: Journal;
  rateLimits: RateLimits;
  notifier: Notifier;
}

const NOT_FAILURES = ['ok', 'approval_pending'];

/**
 * Logs each failed call of these tools as a warning, and as an error once an account keeps failing; the webhook then
 * fires, once a window. It follows the journal, because a call that is refused for its role never reaches its tool.
 */
export function startFailureAlerts(deps: Deps, tools: readonly { name: string }[]) {
  const { settings, logger, publicUrl, journal, rateLimits, notifier } = deps;
  const { alert_after_failures: threshold, alert_window: perMs } = settings.tools;
  const inOrder = new Mutex();

  /** Counts one more, in the store, and says whether that makes more than `max`. */
  const exceeds = (key: string, max: number) =>
    rateLimits.take({ key, max, perMs, what: key }).then(
      () => false,
      (error) => {
        if (error instanceof WheelhouseError && error.code === 'resource_exhausted') return true;
        throw error;
      },
    );

  async function report({ id, account_id, account_name, action, outcome, summary }: JournalEntry): Promise<void> {
    const data = { account_name, tool: action, outcome, summary, journal_id: id };
    if (!(await exceeds(`ops-failures:${account_id}`, threshold - 1))) return logger.warn(data, 'An ops call failed');
    logger.error(data, 'Ops calls keep failing');
    if (await exceeds(`ops-alert:${account_id}`, 1)) return;
    await notifier.send({
      event: 'ops.repeated_failures',
      text: `${threshold} ops calls by ${account_name} failed within ${perMs / 1000} s. The last: ${summary} (${outcome})`,
      url: `${publicUrl}/admin/audit`,
      data: { ...data, failures: threshold },
    });
  }

  const unfollow = journal.follow((entry) => {
    if (entry.kind !== 'call' || NOT_FAILURES.includes(entry.outcome)) return;
    if (!tools.some(({ name }) => name === entry.action)) return;
    inOrder.runExclusive(() => report(entry)).catch((error) => logger.error({ err: error }, 'An ops alert failed'));
  });

  return {
    async stop(): Promise<void> {
      unfollow();
      await inOrder.waitForUnlock();
    },
  };
}
