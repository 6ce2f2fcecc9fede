import { actions } from '../actions/feature.ts';
import { restorePage } from '../actions/restoring.ts';
import type { OpenSession } from '../call.ts';
import { dataFeatures } from '../data-features.ts';
import { takeoverFeature } from '../takeover/takeover-feature.ts';
import { seeing } from '../view/feature.ts';
import { createPageViews } from '../view/page-views.ts';
import type { Feature } from './feature.ts';
import { closeIdleTabs } from './idle-tabs.ts';
import { createNotices } from './notices.ts';
import { keepTabsSaved, readSavedTabs, restoreTabs } from './saved-tabs.ts';
import { createSeats } from './seats.ts';
import { createTabCommands } from './tab-command.ts';
import { createTabs } from './tabs.ts';

const FEATURES: Feature[] = [
  // One line per feature.
  actions,
  seeing,
  takeoverFeature,
  ...dataFeatures,
];

export const openSession: OpenSession = async (context, host, firstNotices = []) => {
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
  const savedTabs = keepTabsSaved(context, host, tabs, seats);
  const onTab = createTabCommands({
    tabs,
    seats,
    notices,
    beforeEach: views.rememberTypedSecrets,
    afterEach: savedTabs.save,
  });
  const session = { context, host, tabs, seats, notices, views, onTab };
  const handlers = await Promise.all(FEATURES.map((feature) => feature(session)));
  await restoreTabs(saved, tabs, seats, (tab, url) => restorePage(tab, url, notices));
  savedTabs.start();
  closeIdleTabs(session);
  return { handlers: handlers.flat(), saved: async () => {}, close: async () => savedTabs.stop() };
};
