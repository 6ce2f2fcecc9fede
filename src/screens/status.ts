import type { Accounts } from '../accounts/accounts.ts';
import type { Caller } from '../accounts/caller.ts';
import { toWheelhouseError } from '../base/errors.ts';
import type { Browsers } from '../browsers/browser.ts';
import { hasRole } from '../protocol/access.ts';
import type { ScreenStatus } from '../protocol/api/screens.ts';
import { readFileChooser } from '../protocol/commands/takeover.ts';
import type { Directory, Screen } from './directory.ts';
import type { Presence } from './gateway/presence.ts';
import { isHiddenFrom, isHolder, type Lease } from './lease.ts';
import type { LeaseStore } from './lease-store.ts';

interface StatusDeps {
  publicUrl: string;
  accounts: Pick<Accounts, 'people'>;
  browsers: Browsers;
  directory: Directory;
  leases: LeaseStore;
  presence: Presence;
  mustBePrivate(screenId: string): Promise<boolean>;
}

const CHOOSER_WAIT_MS = 2000;

async function describeController(
  lease: Lease,
  caller: Caller,
  { people }: StatusDeps['accounts'],
): Promise<ScreenStatus['controller']> {
  const you = isHolder(lease, caller);
  return {
    account_name: lease.holder.account.name,
    account_display_name: await people.displayNameOf(lease.holder.account.name),
    you,
    viewer: (you && lease.viewerId) || null,
    private: lease.private,
    since: lease.takenAt,
    expires_at: lease.expiresAt,
  };
}

export function createStatus({
  publicUrl,
  accounts,
  browsers,
  directory,
  leases,
  presence,
  mustBePrivate,
}: StatusDeps) {
  /** A screen that someone watches is known to work; any other is tried. */
  async function reach(screen: Screen, watched: boolean): Promise<{ accessible: boolean; message: string }> {
    if (screen.kind === 'browser' && !screen.browser.headless && screen.browser.state !== 'running') {
      const { name, state } = screen.browser;
      return { accessible: false, message: `The browser "${name}" is not running (${state}). Any call starts it.` };
    }
    try {
      if (!watched) (await directory.connect(screen)).stream.destroy();
      return { accessible: true, message: `The screen of "${screen.name}" can be watched.` };
    } catch (error) {
      const { message, next } = toWheelhouseError(error);
      return { accessible: false, message: next ? `${message} ${next}` : message };
    }
  }

  const fileChooserOf = (browserId: string) =>
    browsers
      .send(browserId, readFileChooser, {}, { wake: false, deadline: Date.now() + CHOOSER_WAIT_MS })
      .catch(() => null);

  /** For a screen that the caller may watch. */
  return async function statusOf(caller: Caller, screen: Screen): Promise<ScreenStatus> {
    const watchers = await presence.watchersOf(screen.id);
    const lease = await leases.current(screen.id);
    const driving = lease !== undefined && isHolder(lease, caller);
    const couldDrive =
      caller.kind === 'person' &&
      hasRole(caller.account.role, 'operator') &&
      !(screen.kind === 'browser' && screen.browser.headless);
    return {
      id: screen.id,
      kind: screen.kind,
      name: screen.name,
      ...(await reach(screen, watchers.length > 0)),
      endpoint: `${publicUrl}/api/vnc-proxy/${screen.kind === 'browser' ? screen.id : screen.name}/vnc.html`,
      viewers: watchers.length,
      watchers,
      controller: lease ? await describeController(lease, caller, accounts) : null,
      can_control: couldDrive && (await directory.may(caller, screen.id, 'control')),
      must_be_private: await mustBePrivate(screen.id),
      blank: isHiddenFrom(lease, caller),
      file_chooser: driving && screen.kind === 'browser' ? await fileChooserOf(screen.id) : null,
    };
  };
}
