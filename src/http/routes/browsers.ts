import { type Caller, shownNameOf } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import { noSuchBrowser, shareAudienceOf } from '../../browsers/access.ts';
import type { Browser } from '../../browsers/browser.ts';
import type { EntryDetails } from '../../journal/entry-details.ts';
import { canonicalHost, hostAndPort } from '../../protocol/address-rule.ts';
import { controlBrowserPart, listAllBrowsers } from '../../protocol/api/admin.ts';
import * as api from '../../protocol/api/browsers.ts';
import { controlProcess, PARTS, processNameSchema } from '../../protocol/commands/processes.ts';
import { humanInControl, isHiddenFrom } from '../../screens/lease.ts';
import type { Services } from '../../tools/services.ts';
import { DONE, type Route, route } from '../route.ts';

export function browserRoutes({ browsers, accounts, journal, screens }: Services): Route[] {
  const by = (caller: Caller, verb: string) => ({ caller, reason: `${verb} by ${shownNameOf(caller)}.` });

  async function viewOf(caller: Caller, idOrName: string) {
    const found = await browsers.find(caller, idOrName);
    if (!found) throw noSuchBrowser(idOrName);
    return browsers.view(found.browser, found.access);
  }

  /** An agent may not stop, restart or remove a browser while a person controls it. */
  async function requireInterruptible(caller: Caller, idOrName: string): Promise<Browser> {
    const browser = await browsers.existing(caller, idOrName, 'own');
    const lease = caller.kind === 'agent' && (await screens.control.current(browser.id));
    if (lease) throw humanInControl(lease);
    return browser;
  }

  const record = (caller: Caller, { id }: Browser, event: string, summary: string, details: EntryDetails<'browser'>) =>
    journal.record({ kind: 'browser', action: `browser.${event}`, summary, caller, browserId: id, details });

  return [
    route(api.listBrowsers, async ({ caller, query }) => {
      if (caller.browserId) {
        const bound = await browsers.find(caller);
        return { items: bound ? [await browsers.view(bound.browser, bound.access)] : [], next_cursor: null };
      }
      const page = await browsers.page({ ownerId: caller.account.id, sharedWith: shareAudienceOf(caller) }, query);
      // One may be removed while the others are being asked about their health.
      const views = await Promise.allSettled(page.items.map(({ id }) => viewOf(caller, id)));
      return { ...page, items: views.flatMap((view) => (view.status === 'fulfilled' ? [view.value] : [])) };
    }),
    route(api.createBrowser, async ({ caller, body }) => viewOf(caller, (await browsers.launch(caller, body)).id)),
    route(api.getBrowser, ({ caller, params }) => viewOf(caller, params.id)),
    route(api.updateBrowser, async ({ caller, params, body: { name, options, restart } }) => {
      const browser = await (restart
        ? requireInterruptible(caller, params.id)
        : browsers.existing(caller, params.id, 'own'));
      if (restart) await browsers.reconfigure(caller, browser, { name, options: options ?? browser.options });
      else await browsers.update(caller, browser, { name, options });
      return viewOf(caller, browser.id);
    }),
    route(api.startBrowser, async ({ caller, params }) => {
      const { id } = await browsers.resolve(caller, params.id, 'control');
      await browsers.wake(id, caller);
      return viewOf(caller, id);
    }),
    route(api.stopBrowser, async ({ caller, params }) =>
      browsers.stop((await requireInterruptible(caller, params.id)).id, by(caller, 'Stopped')),
    ),
    route(api.restartBrowser, async ({ caller, params }) => {
      const { id } = await requireInterruptible(caller, params.id);
      await browsers.restart(id, by(caller, 'Restarted'));
      return viewOf(caller, id);
    }),
    route(api.removeBrowser, async ({ caller, params }) => {
      await browsers.remove((await requireInterruptible(caller, params.id)).id, by(caller, 'Removed'));
      return DONE;
    }),
    route(api.readBrowserLogs, async ({ caller, params, query }) => {
      const { id } = await browsers.existing(caller, params.id, 'own');
      const lease = await screens.control.current(id);
      if (lease && isHiddenFrom(lease, caller)) throw humanInControl(lease);
      return { lines: await browsers.runtime.logs(id, query.lines) };
    }),

    route(api.listShares, async ({ caller, params, query }) =>
      browsers.shares.list((await browsers.existing(caller, params.id, 'own')).id, query),
    ),
    route(api.shareBrowser, async ({ caller, params, body: { level, read_only_tokens } }) => {
      const browser = await browsers.existing(caller, params.id, 'own');
      const account = await accounts.people.find(params.account);
      if (!account) {
        throw new WheelhouseError('not_found', `There is no account ${shorten(params.account, 80)}.`, {
          next: 'Ask them for the username or the email on their account page.',
          details: { field: 'account' },
        });
      }
      if (account.id === browser.ownerId) {
        throw new WheelhouseError('invalid_argument', `${account.name} owns this browser.`, {
          next: 'Name another account.',
          details: { field: 'account' },
        });
      }
      await browsers.shares.put(browser.id, account, level, read_only_tokens);
      const tokens = read_only_tokens ? ', and with their read-only tokens' : '';
      await record(caller, browser, 'shared', `Shared with ${account.name}, to ${level}${tokens}`, {
        account: account.name,
        level,
        read_only_tokens,
      });
      return DONE;
    }),
    route(api.unshareBrowser, async ({ caller, params }) => {
      const browser = await browsers.existing(caller, params.id, 'own');
      const account = await accounts.people.get(params.account);
      await browsers.shares.delete(browser.id, account);
      await record(caller, browser, 'unshared', `No longer shared with ${account.name}`, { account: account.name });
      return DONE;
    }),

    route(api.allowAddress, async ({ caller, params, body }) => {
      const browser = await browsers.existing(caller, params.id, 'own');
      const host = canonicalHost(body.host);
      if (!host)
        throw new WheelhouseError('invalid_argument', 'That is no host.', { next: 'Give one name or address.' });
      const address = hostAndPort(host, body.port);
      await browsers.setAllowedAddresses(browser.id, [...browser.allowedAddresses, address]);
      await record(caller, browser, 'address_allowed', `Allowed ${address} for this browser`, { address });
      return viewOf(caller, browser.id);
    }),
    route(api.disallowAddress, async ({ caller, params: { id, address } }) => {
      const browser = await browsers.existing(caller, id, 'own');
      await browsers.setAllowedAddresses(
        browser.id,
        browser.allowedAddresses.filter((other) => other !== address),
      );
      await record(caller, browser, 'address_disallowed', `No longer allows ${address}`, { address });
      return viewOf(caller, browser.id);
    }),

    route(listAllBrowsers, async ({ query }) => {
      const page = await browsers.page({}, query);
      return { ...page, items: await Promise.all(page.items.map((browser) => browsers.view(browser, 'own', true))) };
    }),
    route(controlBrowserPart, async ({ caller, params, body: { action } }) => {
      const browser = await browsers.existing(caller, params.id, 'own');
      const part = processNameSchema.safeParse(params.part).data;
      if (!part)
        throw new WheelhouseError('not_found', 'There is no such part.', { next: `Name one of ${PARTS.join(', ')}.` });
      const cause = by(caller, action === 'stop' ? 'Stopped' : 'Restarted');
      if (part === 'worker') await browsers[action](browser.id, cause);
      else await browsers.send(browser.id, controlProcess, { part, action }, { wake: false });
      await record(caller, browser, 'part_controlled', `The ${part.replace('_', ' ')}: ${cause.reason}`, {
        part,
        action,
      });
      return DONE;
    }),
  ];
}
