import { newId } from '../../../base/ids.ts';
import type { SessionDeps } from '../../session/feature.ts';
import type { Tab } from '../../session/tab.ts';
import type { HeldContext } from '../../session/tabs.ts';
import { contextIdOf } from '../playwright-internals.ts';
import { CdpError } from './messages.ts';

/** Tabs that a client is closing. They no longer count as open. */
const closing = new WeakSet<Tab>();

/** Opens a blank tab if these are the last, since an agent's next call and the screen both need one. */
export async function beforeClosing({ tabs }: SessionDeps, doomed: Tab[]): Promise<void> {
  for (const tab of doomed) closing.add(tab);
  if (doomed.length > 0 && tabs.list().every((tab) => closing.has(tab))) await tabs.open().catch(() => {});
}

export type Contexts = ReturnType<typeof createContexts>;

/**
 * A client's browser contexts. The worker makes them, so that they have the browser's proxy, and so that their tabs are
 * known as isolated and never come back after a sleep with the profile's logins.
 */
export function createContexts(session: SessionDeps) {
  const { host, tabs } = session;
  const held = new Map<unknown, HeldContext>();
  let count = 0;
  let hasEnded = false;

  async function dispose(id: unknown): Promise<void> {
    const own = held.get(id);
    if (!own) throw new CdpError('A client can close only the contexts that it made.');
    held.delete(id);
    count -= 1;
    await beforeClosing(
      session,
      tabs.list().filter(({ page }) => page.context() === own.context),
    );
    own.release();
    await own.context.close();
  }

  return {
    dispose,

    async create(): Promise<string> {
      const { maxTabs } = host.spec.limits;
      if (count >= maxTabs) throw new CdpError(`A client may have ${maxTabs} contexts. Close one first.`);
      count += 1;
      const own = await tabs.holdContext(newId('cdp'));
      const id = contextIdOf(own.context);
      if (hasEnded) own.release();
      else held.set(id, own);
      return id;
    },

    /** With `keepTabs`, each context lasts until its last tab is closed. */
    end(keepTabs: boolean): void {
      hasEnded = true;
      for (const [id, own] of held) {
        if (keepTabs) own.release();
        else dispose(id).catch(() => {});
      }
    },
  };
}
