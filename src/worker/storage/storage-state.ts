import { Mutex } from 'async-mutex';
import { describeImport, exportStorageState, importStorageState } from '../../protocol/commands/storage.ts';
import { addVisitedOrigins } from '../cdp/add-origin-storage.ts';
import { copyHandlers } from '../copy/handlers.ts';
import { stage } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import { trackOrigins } from './earlier-origins.ts';
import { clearEverySite, nothingUsable, replaceSites, usablePart } from './import-state.ts';

export const storageState: Feature = (session) => {
  const { host, onTab } = session;
  const origins = trackOrigins(session);
  // An export during an import would hold half of each state.
  const mutex = new Mutex();

  return [
    ...copyHandlers(session, origins),

    onTab(
      exportStorageState,
      { use: 'read', needsPage: () => false, intent: () => ({ sentence: "Export every site's cookies and storage" }) },
      (_, { tab }) =>
        mutex.runExclusive(async () => {
          if (!tab.isolatedContext) addVisitedOrigins(session.context, origins.all());
          const context = tab.page.context();
          let caveat: string | undefined;
          const state = await context.storageState({ indexedDB: true }).catch(() => {
            caveat = 'IndexedDB is left out: a site keeps something there that cannot be exported.';
            return context.storageState();
          });
          const staged = await stage(host.spec, `${JSON.stringify(state, null, 2)}\n`);
          return { ...staged, cookies: state.cookies.length, origins: state.origins.length, caveat };
        }),
    ),

    onTab(
      importStorageState,
      {
        use: 'read',
        needsPage: () => false,
        intent: ({ replace, ...state }) => ({
          sentence: describeImport(replace),
          content: JSON.stringify(state, null, 2),
          concealed: true,
        }),
      },
      ({ replace, ...given }, { tab, signal }) =>
        mutex.runExclusive(async () => {
          const { caveat, ...state } = await usablePart(tab, given);
          // An empty state with `replace` is the way to ask for a clean browser.
          const onlyClears = replace && given.cookies.length + given.origins.length === 0;
          if (state.cookies.length + state.origins.length === 0 && !onlyClears) throw nothingUsable(caveat);
          if (replace && !tab.isolatedContext) addVisitedOrigins(session.context, origins.all());
          signal.throwIfAborted();
          if (replace) await clearEverySite(tab);
          await replaceSites(tab, state);
          if (!tab.isolatedContext) origins.remember(state.origins.map(({ origin }) => origin));
          return { cookies: state.cookies.length, origins: state.origins.length, caveat };
        }),
    ),
  ];
};
