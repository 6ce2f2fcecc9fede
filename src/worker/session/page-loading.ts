import { hasUnsavedWork } from '../../protocol/commands/sleep.ts';
import { handle } from '../call.ts';
import type { Feature } from './feature.ts';
import { pageToRestore } from './saved-tabs.ts';
import { guardsUnsavedWork } from './unsaved-work.ts';

/** Unloads a tab's page when it crashes, and loads a page when a person asks for it. */
export const sleeping: Feature = ({ context, host, tabs, views, provenance, restorer }) => {
  tabs.onReplaced((broken, fresh) => {
    const page = pageToRestore(broken, provenance);
    return restorer.unload(fresh, page && { ...page, broken: true }, broken.emulation);
  });

  const stopFollowing = host.takeover.onChange((mode) => {
    if (mode !== 'none' && tabs.list().length > 0) void restorer.load(tabs.front());
  });
  context.once('close', stopFollowing);

  // The placeholder's one button.
  views.onTouch(({ what }, page) => {
    const tab = tabs.of(page);
    if (tab?.unloaded && !tab.unloaded.source && what.startsWith('button'))
      void restorer.loadOnRequest(tab, tab.unloaded);
  });

  const askEachTab = () => Promise.all(tabs.list().map((tab) => guardsUnsavedWork(views, tab)));
  return [handle(hasUnsavedWork, async () => (await askEachTab()).includes(true))];
};
