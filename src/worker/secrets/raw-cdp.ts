import type { Page } from 'playwright-core';
import type { SessionDeps } from '../session/feature.ts';

/** Commands that leave nothing in their session. Any other may act on later pages too, as a script for new documents does. */
const LEAVES_NOTHING =
  /^(\w+\.(get|capture|describe|query)\w+|Runtime\.(evaluate|callFunctionOn)|Page\.(reload|navigate|printToPDF)|Input\.(dispatch|insert)\w+)$/;

/**
 * Returns the function to call before each raw CDP command; `page` is absent for the browser's own session.
 * `detachAll` must end the agent's sessions. It is called before a secret is typed, so that a reload gives a clean page.
 */
export function createCdpGuard({ views }: SessionDeps, detachAll: () => void) {
  const { separation } = views;
  /** Where a session's earlier commands still apply. `undefined` stands for every tab. */
  const lasting = new Set<Page | undefined>();

  views.onDocument((document) => {
    if (lasting.has(undefined) || lasting.has(document.page)) separation.expose([document], 'cdp');
  });
  separation.onSecretComing(detach);

  function detach(): void {
    detachAll();
    lasting.clear();
  }

  return {
    detach,
    async admit(page: Page | undefined, method: string): Promise<void> {
      // With these, a tab's session can attach to any other tab.
      const reach = /^(Target|Tracing)\./.test(method) ? undefined : page;
      await separation.admitCdp(reach);
      if (!LEAVES_NOTHING.test(method)) lasting.add(reach);
    },
  };
}
