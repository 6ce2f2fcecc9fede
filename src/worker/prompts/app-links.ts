import { shorten } from '../../base/text.ts';
import { quote } from '../../base/untrusted.ts';
import type { Feature } from '../session/feature.ts';
import { expectPrompt } from './tab-prompts.ts';

/** The key under which a tab expects Chromium's "Open xdg-open?" dialog. */
export const APP_LINK = 'app link';

const BROWSER_SCHEMES =
  /^(https?|wss?|about|blob|data|javascript|file|filesystem|view-source|devtools|(chrome|edge)[\w-]*):/i;
/** Chromium passes these on without asking. */
const SCHEMES_WITHOUT_PROMPT = /^(mailto|s?news):/i;

/** Says when a link, a script or a redirect leads to another application. native-prompts.ts closes the dialog. */
export const appLinks: Feature = ({ host, tabs, notices }) => {
  tabs.onOpened((tab) => {
    function notice({ url }: { url: string }): void {
      if (!URL.canParse(url) || BROWSER_SCHEMES.test(url) || host.takeover.mode !== 'none') return;
      const address = quote(shorten(host.masker.mask(url, [tab.page.url()]), 200));
      notices.add(`The page wants another application to open ${address}. This browser has none.`, tab);
      if (!SCHEMES_WITHOUT_PROMPT.test(url) && host.spec.privateLoopback) expectPrompt(tab, APP_LINK);
    }
    tab.cdp.on('Page.frameRequestedNavigation', notice);
    tab.cdp.on('Page.windowOpen', notice);
    tab.page.on('request', (request) => {
      if (request.isNavigationRequest() && request.redirectedFrom()) notice({ url: request.url() });
    });
  });
  return [];
};
