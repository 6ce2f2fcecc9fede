import { createListeners } from '../../base/listeners.ts';
import { createRestorer } from '../actions/page-restore.ts';
import type { OpenSession } from '../call.ts';
import { createEmulator } from '../emulation/emulator.ts';
import { FEATURES } from '../features.ts';
import { createGuard } from '../guard/guard.ts';
import { runCommand } from '../tracing/feature.ts';
import { createPageViews } from '../view/page-views.ts';
import { withCallHooks } from './call-hooks.ts';
import { createCauses } from './causes.ts';
import type { DownloadEvent } from './feature.ts';
import { closeIdleTabs } from './idle-tabs.ts';
import { createNotices } from './notices.ts';
import { keepPageStates } from './page-states.ts';
import { createProvenance } from './provenance.ts';
import { createRepeats } from './repeats.ts';
import { keepTabsSaved, readSavedTabs } from './saved-tabs.ts';
import { createSeatSessions } from './seat-sessions.ts';
import { createSeats } from './seats.ts';
import { titleOf } from './tab.ts';
import { createTabCommands } from './tab-command.ts';
import { createTabs } from './tabs.ts';

export const openSession: OpenSession = async (context, host, router, firstNotices = []) => {
  const saved = readSavedTabs(host);
  const views = await createPageViews(host);
  const notices = createNotices();
  for (const text of firstNotices) notices.add(text);
  const tabs = await createTabs(context, host, {
    firstId: saved.tabs[0]?.id,
    nextNumber: saved.nextNumber,
    onRefused(opener) {
      notices.add('A new tab was closed at once: the browser is at browser.max_tabs_per_browser.', opener);
    },
  });
  tabs.onOpened((tab) => views.of(tab.page));
  const seats = createSeats(tabs, notices);
  const causes = createCauses(tabs);
  const provenance = createProvenance(tabs, causes);
  const repeats = createRepeats(host, tabs, provenance, notices);
  const states = keepPageStates(host, tabs, views);
  const emulator = createEmulator(router, tabs, notices, host.spec);
  const restorer = createRestorer(states, views, notices, emulator, host.spec.stealth);
  const guard = await createGuard({ context, host, tabs, views, notices, provenance });
  const deps = { context, host, tabs, seats, notices, views, guard, provenance, repeats, restorer, emulator };
  const seatSessions = createSeatSessions(saved.sessions);
  const savedTabs = keepTabsSaved({ ...deps, seatSessions });
  const commands = createTabCommands({
    tabs,
    seats,
    notices,
    guard,
    beforeEach: views.rememberTypedSecrets,
    afterEach: savedTabs.save,
  });
  const unfinished = new Set<Promise<unknown>>();
  function finishBeforeClose<T>(work: Promise<T>): Promise<T> {
    unfinished.add(work);
    return work.finally(() => unfinished.delete(work));
  }
  const closingWork: (() => Promise<unknown>)[] = [];
  const beforeClose = (work: () => Promise<unknown>) => void closingWork.push(work);
  const onTab = withCallHooks(commands, { ...deps, causes, states });
  const session = {
    ...deps,
    router,
    downloadEvents: createListeners<DownloadEvent>(),
    finishBeforeClose,
    beforeClose,
    onTab,
  };
  const handlers = await Promise.all(FEATURES.map((feature) => feature(session)));
  views.onTouch((_, page) => {
    const tab = tabs.of(page);
    if (tab && causes.noteInput(tab) === 'screen') states.saveSoon(tab);
  });
  await savedTabs.restore(saved);
  closeIdleTabs(session);
  return {
    handlers: handlers.flat().map((handler) => ({
      command: handler.command,
      run: (params, call) =>
        runCommand(session, handler, params, Object.assign(call, { seat: seatSessions.seatOf(call.seat) })),
    })),
    saved: states.saved,
    async close() {
      for (const work of closingWork) unfinished.add(work());
      await Promise.all([states.saveAll(), Promise.allSettled(unfinished), ...tabs.list().map(titleOf)]);
      savedTabs.stop();
    },
  };
};
