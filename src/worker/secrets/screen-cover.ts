import { maskAddresses } from '../../protocol/mask-addresses.ts';
import type { ScreenCover } from '../../protocol/screen-cover.ts';
import type { SessionDeps } from '../session/feature.ts';
import { type Tab, titleOf, urlOf } from '../session/tab.ts';
import { siteOf } from './sites.ts';

/**
 * What of the screen shows a secret outside any page: in Chromium's address bar, a tab's title or a dialog.
 * With `credentials`, an address that holds any credential counts too.
 */
export async function screenCoverOf({ host, tabs, views }: SessionDeps, credentials: boolean): Promise<ScreenCover> {
  const secretsOf = (tab: Tab) => host.masker.secrets.of([siteOf(urlOf(tab))]);
  const hasSecret = (tab: Tab, text: string) => secretsOf(tab).some((secret) => secret.find(text).length > 0);

  /** A dialog is Chromium's own, and it also stops the walker from covering the page behind it. */
  function showsSecretInPage(tab: Tab): boolean {
    if (!tab.dialog) return false;
    const isUncovered = views.separation.inTab(tab.page).some(({ briefing, holdsSecret }) => briefing && holdsSecret);
    return isUncovered || hasSecret(tab, `${tab.dialog.message()}\n${tab.dialog.defaultValue()}`);
  }

  // One question for all tabs, since a picture is taken after each action.
  let targets: Promise<{ targetInfos: { targetId: string; title: string }[] } | undefined> | undefined;
  async function shownTitleOf(tab: Tab): Promise<string> {
    targets ??= tab.cdp.send('Target.getTargets', { filter: [{ type: 'page' }] }).catch(() => undefined);
    const target = (await targets)?.targetInfos.find(({ targetId }) => targetId === tab.loading.mainFrameId);
    return tab.unloaded?.title ?? target?.title ?? titleOf(tab);
  }

  async function showsSecretInToolbar(tab: Tab): Promise<boolean> {
    const address = urlOf(tab);
    if (credentials && tab === tabs.front() && maskAddresses(address) !== address) return true;
    return secretsOf(tab).length > 0 && hasSecret(tab, `${address}\n${await shownTitleOf(tab)}`);
  }

  views.rememberTypedSecrets();
  if (tabs.list().some(showsSecretInPage)) return 'screen';
  const inToolbar = await Promise.all(tabs.list().map(showsSecretInToolbar));
  return inToolbar.includes(true) ? 'toolbar' : 'nothing';
}
