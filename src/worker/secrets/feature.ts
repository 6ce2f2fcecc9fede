import { checkPrivateTyping, readScreenCover } from '../../protocol/commands/takeover.ts';
import { maskAddresses } from '../../protocol/mask-addresses.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import { type Tab, titleOf, urlOf } from '../session/tab.ts';
import { keepWalkersBriefed } from './briefing.ts';
import { followSecrets } from './following.ts';
import { siteOf } from './sites.ts';

/** Tells pages of their secrets, and tells the hub what of the screen shows one all the same. */
export const secretsFeature: Feature = (session) => {
  const { host, tabs, seats, views } = session;
  keepWalkersBriefed(session);
  followSecrets(session);

  const secretsOf = (tab: Tab) => host.masker.secrets.of([siteOf(urlOf(tab))]);
  const hasSecret = (tab: Tab, text: string) => secretsOf(tab).some((secret) => secret.find(text).length > 0);

  /** A dialog is Chromium's own, and it also stops the walker from covering the page behind it. */
  function showsSecretInPage(tab: Tab): boolean {
    if (!tab.dialog) return false;
    const isUncovered = views.separation.inTab(tab.page).some(({ briefing, holdsSecret }) => briefing && holdsSecret);
    return isUncovered || hasSecret(tab, `${tab.dialog.message()}\n${tab.dialog.defaultValue()}`);
  }

  async function showsSecretInToolbar(tab: Tab, credentials: boolean): Promise<boolean> {
    const address = urlOf(tab);
    if (credentials && tab === tabs.front() && maskAddresses(address) !== address) return true;
    return secretsOf(tab).length > 0 && hasSecret(tab, `${address}\n${await titleOf(tab)}`);
  }

  return [
    handle(readScreenCover, async ({ credentials }) => {
      views.rememberTypedSecrets();
      if (tabs.list().some(showsSecretInPage)) return 'screen';
      const inToolbar = await Promise.all(tabs.list().map((tab) => showsSecretInToolbar(tab, credentials)));
      return inToolbar.includes(true) ? 'toolbar' : 'nothing';
    }),

    handle(checkPrivateTyping, async (_, call) => {
      views.separation.requireUnexposed(seats.looksAt(call.seat).page, 'person');
      return {};
    }),
  ];
};
