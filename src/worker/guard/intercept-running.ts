import type { CDPSession } from 'playwright-core';
import { inTarget } from '../prompts/target-session.ts';

const NO_REQUESTS = { patterns: [{ urlPattern: 'none:' }] };

/**
 * `Fetch.enable` on the browser's session applies only to network loaders that are made afterwards. This brings what is
 * already running under it, with no reload. (Leaving it on at all times would cost every request about 3 ms of CPU.)
 *
 * 1. Enabling `Fetch` on a page, a frame or a service worker makes Chromium replace that target's loaders. A page's
 *    dedicated workers follow their page.
 * 2. A shared worker keeps its loaders for life, so it is ended. Resolves with the addresses of those.
 */
export async function interceptRunningTargets(browser: CDPSession): Promise<string[]> {
  const { targetInfos } = await browser.send('Target.getTargets');
  const ofType = (...types: string[]) => targetInfos.filter(({ type }) => types.includes(type));
  const sharedWorkers = ofType('shared_worker');

  async function unlessGone(targetId: string, work: Promise<unknown>): Promise<void> {
    await work.catch(async (error) => {
      const now = await browser.send('Target.getTargets');
      if (now.targetInfos.some((target) => target.targetId === targetId)) throw error;
    });
  }

  await Promise.all([
    ...ofType('page', 'iframe', 'service_worker').map(({ targetId }) =>
      unlessGone(
        targetId,
        inTarget(browser, targetId, (target) => target.send('Fetch.enable', NO_REQUESTS)),
      ),
    ),
    ...sharedWorkers.map(({ targetId }) => unlessGone(targetId, browser.send('Target.closeTarget', { targetId }))),
  ]);
  return sharedWorkers.map(({ url }) => url);
}
