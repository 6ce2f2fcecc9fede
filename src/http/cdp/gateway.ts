import { type Caller, type CredentialRef, requireRole } from '../../accounts/caller.ts';
import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import { newId } from '../../base/ids.ts';
import { storeUnavailable } from '../../base/outage.ts';
import { pause, within } from '../../base/waiting.ts';
import type { Browser } from '../../browsers/browser.ts';
import { admitCdpClient, disconnectCdpClient } from '../../protocol/commands/cdp-clients.ts';
import { describeRule } from '../../protocol/rule-label.ts';
import type { Upgrade } from '../../screens/gateway/viewer-socket.ts';
import { humanInControl } from '../../screens/lease.ts';
import type { Registry } from '../../tools/registry.ts';
import type { Services } from '../../tools/services.ts';
import { createClientPolicy } from './client-policy.ts';
import type { Tickets } from './tickets.ts';
import { joinSockets, upgradeToCdp, webSocketKeyOf } from './tunnel.ts';

// Together these stay below the 5 s in which a revoked token is cut off.
const CHECK_EVERY_MS = 1000;
const CHECK_TIMEOUT_MS = 3000;
const GOODBYE_MS = 500;

const WHAT = 'The CDP endpoint';

/** The hub's half of the CDP endpoint: who may connect, and for how long. The worker judges what a client sends. */
export function createCdpGateway(services: Services, registry: Registry, tickets: Tickets) {
  const { settings, logger, accounts, browsers, screens, requests, rateLimits, backlog } = services;
  const policy = createClientPolicy(services, registry);
  const checkEveryMs = Math.min(CHECK_EVERY_MS, settings.browser.idle_timeout / 4 || CHECK_EVERY_MS);

  /** The caller as it is now, if it may still use the endpoint. */
  async function current(earlier: CredentialRef): Promise<Caller> {
    const caller = await accounts.current(earlier);
    if (!caller) {
      throw new WheelhouseError('unauthenticated', 'The token or sign-in behind this connection no longer works.', {
        next: 'Ask for a new token.',
      });
    }
    requireRole(caller, 'operator', WHAT);
    registry.requireCapability(caller, 'cdp', WHAT);
    return caller;
  }

  async function recheck(earlier: Caller, browserId: string, wasApproved: boolean): Promise<void> {
    const caller = await current(earlier);
    const { asks } = await policy.judge(caller, await browsers.existing(caller, browserId, 'control'));
    if (asks === undefined || wasApproved) return;
    throw new WheelhouseError('approval_pending', `${describeRule(asks)} now asks for an approval.`);
  }

  async function admit(caller: Caller, browser: Browser, clientId: string, signal: AbortSignal) {
    backlog.requireRoom();
    await rateLimits.takeCall(caller.account.id);
    const lease = await screens.control.current(browser.id);
    if (lease) throw humanInControl(lease);
    const { asks, stored } = await policy.judge(caller, browser);
    if (asks !== undefined) {
      await policy.requireApproval(caller, browser, asks, signal);
      await recheck(caller, browser.id, true);
    }
    const seen = await browsers.wake(browser.id, caller);
    const params = { clientId, actor: tickets.sealActor(caller, browser.id) };
    const { hiddenTabs } = await browsers.send(browser.id, admitCdpClient, params, { seen, rules: stored });
    return { wasApproved: asks !== undefined, hiddenTabs };
  }

  /** Keeps the browser awake until `signal` aborts or the client's access ends. Resolves with the reason. */
  async function watch(caller: Caller, browserId: string, wasApproved: boolean, signal: AbortSignal): Promise<string> {
    try {
      for (;;) {
        browsers.touch(browserId);
        await pause(checkEveryMs, signal);
        const checking = recheck(caller, browserId, wasApproved);
        await within(checking, CHECK_TIMEOUT_MS, () => storeUnavailable('Its access could not be checked.'));
      }
    } catch (error) {
      return toWheelhouseError(error).message;
    }
  }

  /** Throws, before the socket is taken over, if the client cannot be served. The caller may control the browser. */
  async function accept(caller: Caller, browser: Browser, upgrade: Upgrade): Promise<void> {
    const { socket } = upgrade;
    const key = webSocketKeyOf(upgrade.request);
    const clientId = newId('cdp');
    const entry = { kind: 'browser', action: 'cdp.connected', caller, browserId: browser.id } as const;

    const ending = new AbortController();
    const endWith = (message: string) => () => ending.abort(new WheelhouseError('unavailable', message));
    const onGone = endWith('The connection was lost.');
    const onStopping = endWith('The hub is stopping.');
    requests.stopping.addEventListener('abort', onStopping, { signal: ending.signal });
    socket.once('close', onGone).once('end', onGone);
    if (socket.destroyed) onGone();

    const disconnect = (reason: string) =>
      browsers.send(browser.id, disconnectCdpClient, { clientId, reason }, { wake: false }).catch(() => undefined);

    try {
      const { wasApproved, hiddenTabs } = await admit(caller, browser, clientId, ending.signal);
      const worker = await browsers.dial(browser.id, 'files');
      await upgradeToCdp(worker, clientId, key);
      worker.once('close', onGone).once('end', onGone);
      const hidden = hiddenTabs > 0 ? `. Tabs hidden from it because of a secret: ${hiddenTabs}` : '';
      await backlog.record({ ...entry, summary: `A CDP client connected${hidden}` });
      joinSockets(upgrade, worker, key);

      void watch(caller, browser.id, wasApproved, ending.signal).then(async (reason) => {
        logger.debug({ browser_id: browser.id, reason }, 'A CDP client is gone');
        if (!socket.readableEnded) socket.unpipe(worker);
        // The worker writes the close frame, since only it knows where a message ends.
        if (!socket.readableEnded && !worker.readableEnded && !requests.stopping.aborted) void disconnect(reason);
        await pause(GOODBYE_MS);
        socket.destroy();
        worker.destroy();
      });
    } catch (thrown) {
      onGone();
      const { code, message } = toWheelhouseError(thrown);
      if (code === 'permission_denied' || code === 'human_in_control') {
        await backlog.record({ ...entry, outcome: code, summary: `A CDP client was refused. ${message}` });
      }
      throw thrown;
    }
  }

  return { accept, current };
}
