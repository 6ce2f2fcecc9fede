import { createHmac } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Accounts } from '../accounts/accounts.ts';
import { loadKeys } from '../accounts/keys.ts';
import { WheelhouseError } from '../base/errors.ts';
import type { Logger } from '../base/logger.ts';
import type { Browsers } from '../browsers/browser.ts';
import type { Files } from '../browsers/files/files.ts';
import type { Settings } from '../config/settings.ts';
import type { Requests } from '../guard/requests.ts';
import type { Journal } from '../journal/journal.ts';
import { personDemonstrated } from '../protocol/commands/takeover.ts';
import { createLeaseStore } from '../screens/lease-store.ts';
import type { Screens } from '../screens/screens.ts';
import type { Store } from '../store/store.ts';
import { createRecentSteps } from './recent-steps.ts';
import { createRunRecords } from './run-records.ts';
import { createRunner, type Runner } from './runner.ts';
import { createRuns } from './runs.ts';
import { createSavedRoutines } from './saved-routines.ts';
import type { ToolCalls } from './tool-calls.ts';

interface Deps {
  settings: Settings;
  logger: Logger;
  store: Store;
  journal: Journal;
  accounts: Accounts;
  requests: Requests;
  browsers: Browsers;
  files: Files;
  screens: Screens;
}

export type Routines = ReturnType<typeof createRoutines>;

/** Recent steps, the routines that are saved from them, and their runs. */
export function createRoutines(deps: Deps) {
  const { settings, store, browsers } = deps;
  const { control } = deps.screens;
  const leases = createLeaseStore(store, settings.limits.control_lapse);
  const key = createHmac('sha256', loadKeys(settings).secrets).update('routines').digest();
  const recent = createRecentSteps(store, key, settings.limits.step_retention);
  const saved = createSavedRoutines(store);
  const records = createRunRecords(store, key);
  const changes = new EventEmitter().setMaxListeners(0);
  let started: Runner | undefined;

  function runner(): Runner {
    if (started) return started;
    throw new WheelhouseError('unavailable', 'The hub is still starting.', { next: 'Try again shortly.' });
  }

  // The worker sends these only in an open takeover.
  browsers.onEvent(personDemonstrated, async ({ step }, { browserId, key: eventKey }) => {
    const caller = await leases.lastHolder(browserId);
    if (caller && (await deps.accounts.people.find(caller.account.id)))
      await recent.add({ caller, browserId, eventKey }, [{ step }]);
  });

  return {
    recent,
    saved,
    records,
    runs: createRuns({ ...deps, records, recent, saved, runner, changes }),
    isUsingTab: (browserId: string, seat: string) => started?.isUsingTab(browserId, seat) ?? false,

    /** Goes on with the runs that an earlier hub left. */
    async start(tools: ToolCalls): Promise<void> {
      started = createRunner({ ...deps, control, records, tools, onChange: (runId) => changes.emit(runId) });
      await started.tend();
    },

    close: async () => started?.close(),
  };
}
