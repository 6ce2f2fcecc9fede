import { findBrowser } from '../../src/runtimes/local/programs.ts';
import { DISABLED_FEATURES } from '../../src/worker/processes/chromium-flags.ts';

/** Without this, each new context loads Chromium's hidden toolbar pages, which takes over a second of CPU. */
export const NO_HIDDEN_PAGES = `--disable-features=${DISABLED_FEATURES.join(',')}`;

/** Playwright's options for a Chromium that a test drives itself. It can reach only the hosts that `rules` resolve. */
export const launchOptions = (rules = 'MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', args = []) => ({
  executablePath: findBrowser('chromium', undefined),
  args: [`--host-resolver-rules=${rules}`, NO_HIDDEN_PAGES, ...args],
});
