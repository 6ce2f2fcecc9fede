import { type Caller, mayOnlyRead, requireRole } from '../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import type { Settings } from '../config/settings.ts';
import type { Egress } from '../egress/egress.ts';
import type { LaunchOptions } from '../protocol/launch.ts';
import { withoutCredentials } from '../protocol/proxy-address.ts';
import { accessOf, noDefaultBrowser, noSuchBrowser, requireLevel, shareAudienceOf } from './access.ts';
import { type Browser, DEFAULT_BROWSER, type Need } from './browser.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { BrowserRecord, BrowserRecords, NewBrowser } from './records.ts';
import { launchOf } from './sandbox-spec.ts';
import type { Shares } from './shares.ts';
import type { Spares } from './spares.ts';
import { requireStillRecording } from './videos/always.ts';

interface RegistryDeps {
  settings: Settings;
  egress: Egress;
  records: BrowserRecords;
  shares: Shares;
  spares: Spares;
  lifecycle: Lifecycle;
}

type Wanted = Omit<NewBrowser, 'ownerId' | 'name'> & { name?: string };

interface Found {
  browser: Browser;
  access: Need;
}

function nameTaken(name: string, holder = name): WheelhouseError {
  const message =
    holder === name
      ? `There is already a browser named ${name}.`
      : `Agents that ask for ${name} get the browser ${holder}, which had that name.`;
  return new WheelhouseError('failed_precondition', message, {
    next: 'Use that one, or pick another name.',
    details: { field: 'name' },
  });
}

export type Registry = ReturnType<typeof createRegistry>;

/** Finds, creates and updates browser records, with ownership checks. */
export function createRegistry({ settings, egress, records, shares, spares, lifecycle }: RegistryDeps) {
  async function add(caller: Caller, browser: NewBrowser): Promise<BrowserRecord | undefined> {
    const launch = launchOf(settings, browser.options);
    const added = (await spares.take(browser, launch.key)) ?? (await records.insert(browser, launch.headless));
    if (added) await lifecycle.record(added, 'created', `Created the browser ${added.name}`, caller);
    return added;
  }

  const sharedWithToken = async (caller: Caller) =>
    shareAudienceOf(caller) === 'tokens' && !caller.browserId ? records.sharedWithTokensOf(caller.account.id) : [];

  /** The caller's own comes first. A read-only token may also mean a shared one, if only one fits. */
  async function lookUp(caller: Caller, idOrName: string | undefined): Promise<Browser | undefined> {
    const wanted = idOrName ?? caller.browserId ?? DEFAULT_BROWSER;
    if (wanted.startsWith('br_')) return records.get(wanted);
    const own = await records.byName(caller.account.id, wanted);
    if (own) return own;
    const fitting = (await sharedWithToken(caller)).filter(({ name }) => idOrName === undefined || name === idOrName);
    return fitting.length === 1 ? fitting[0] : undefined;
  }

  /** The browser and what the caller may do with it, if the caller may see it. */
  async function find(caller: Caller, idOrName?: string): Promise<Found | undefined> {
    const browser = await lookUp(caller, idOrName);
    const access = browser && (await accessOf(caller, browser, shares));
    return browser && access && { browser, access };
  }

  async function requireFreeName(ownerId: string, name: string, renamedId?: string): Promise<void> {
    const holder = await records.byName(ownerId, name);
    if (holder && holder.id !== renamedId) throw nameTaken(name, holder.name);
  }

  const checkProxy = (address: string, allowed?: string[]) =>
    egress.checkUpstream(address, allowed).catch((error) => {
      throw toWheelhouseError(error).withDetails({ field: 'proxy_server' });
    });

  function checked(caller: Caller, idOrName: string | undefined, found: Found | undefined, need: Need): Browser {
    if (!found) throw noSuchBrowser(idOrName ?? caller.browserId ?? DEFAULT_BROWSER);
    requireLevel(caller, found.browser, found.access, need);
    return found.browser;
  }

  /** Like `resolve`, but never creates the default browser. */
  async function existing(caller: Caller, idOrName: string | undefined, need: Need): Promise<Browser> {
    return checked(caller, idOrName, await find(caller, idOrName), need);
  }

  async function resolve(caller: Caller, idOrName: string | undefined, need: Need): Promise<Browser> {
    const found = await find(caller, idOrName);
    const isDefault = !caller.browserId && (idOrName ?? DEFAULT_BROWSER) === DEFAULT_BROWSER;
    if (found || !isDefault) return checked(caller, idOrName, found, need);
    if (mayOnlyRead(caller)) throw noDefaultBrowser(await sharedWithToken(caller));
    // When two first calls race, one adds it and both find it.
    await add(caller, { ownerId: caller.account.id, name: DEFAULT_BROWSER, persistent: true, options: {} });
    return existing(caller, idOrName, need);
  }

  /** Throws if the caller cannot make this browser. The quotas are checked as it starts. */
  async function checkNew(caller: Caller, { name, options }: Wanted & { name: string }): Promise<void> {
    requireRole(caller, 'operator', 'Making a browser');
    if (caller.browserId) {
      throw new WheelhouseError('permission_denied', 'This token is bound to one browser, and cannot make others.', {
        next: 'Use that browser, or ask for a token that is not bound.',
      });
    }
    if (options.proxy_server) await checkProxy(options.proxy_server);
    await requireFreeName(caller.account.id, name);
  }

  return {
    checkNew,
    find,
    existing,
    resolve,

    /** Adds the record; waking it is the caller's next step. */
    async create(caller: Caller, wanted: Wanted): Promise<Browser> {
      const name = wanted.name ?? `browser-${newId('').slice(-5)}`;
      await checkNew(caller, { ...wanted, name });
      const browser = await add(caller, { ...wanted, name, ownerId: caller.account.id });
      if (!browser) throw nameTaken(name);
      return browser;
    },

    async update(caller: Caller, browser: Browser, changes: { name?: string; options?: LaunchOptions }): Promise<void> {
      const { name = browser.name } = changes;
      const options = { ...(changes.options ?? browser.options) };
      requireStillRecording(caller, browser.options, options);
      const { proxy_server: oldProxy } = browser.options;
      // A form sends back the address as it was shown, without its password.
      if (oldProxy && options.proxy_server === withoutCredentials(oldProxy)) options.proxy_server = oldProxy;
      if (options.proxy_server && options.proxy_server !== oldProxy) {
        await checkProxy(options.proxy_server, browser.allowedAddresses);
      }
      await requireFreeName(browser.ownerId, name, browser.id);
      const headless = browser.state === 'running' ? browser.headless : launchOf(settings, options).headless;
      // Agents that name no browser must keep this one and its logins.
      const renamed_default = Number(browser.isDefault && name !== DEFAULT_BROWSER);
      await records.update(browser.id, { name, renamed_default, options, headless: Number(headless) });
      const summary = name === browser.name ? `Changed the settings of ${name}` : `Renamed ${browser.name} to ${name}`;
      await lifecycle.record(await lifecycle.load(browser.id), 'changed', summary, caller);
    },
  };
}
