import type { Accounts } from '../../accounts/accounts.ts';
import type { Caller } from '../../accounts/caller.ts';
import { ProtocolError } from '../../base/byte-reader.ts';
import { toWheelhouseError, WheelhouseError } from '../../base/errors.ts';
import type { Logger } from '../../base/logger.ts';
import { repeat } from '../../base/repeat.ts';
import { within } from '../../base/waiting.ts';
import type { Settings } from '../../config/settings.ts';
import { VIEWER_CLOSE } from '../../protocol/api/screens.ts';
import type { ControlService } from '../control.ts';
import type { Directory, Screen } from '../directory.ts';
import { isHiddenFrom, isHolder, type Lease, leaseTickMs } from '../lease.ts';
import type { LeaseStore } from '../lease-store.ts';
import type { Observations } from '../observations.ts';
import { handshakeWithViewer, type ServerConnection } from '../rfb/handshake.ts';
import { createInputCounter } from './input-counter.ts';
import type { Presence } from './presence.ts';
import { type Relay, startRelay, type ViewerMode } from './relay.ts';
import { acceptViewerSocket, type Upgrade, type ViewerSocket } from './viewer-socket.ts';

interface GatewayDeps {
  settings: Settings;
  logger: Logger;
  accounts: Pick<Accounts, 'watch'>;
  directory: Directory;
  leases: LeaseStore;
  control: ControlService;
  presence: Presence;
  observations: Observations;
}

interface ViewerRequest {
  caller: Caller;
  screen: Screen;
  viewerId: string | undefined;
}

interface Viewer extends ViewerRequest {
  /** The screen's lease, as last known. */
  lease: Lease | undefined;
  /** Rises with each change of the lease, so that a slow read of the store cannot undo a newer one. */
  leaseVersion: number;
  relay?: Relay;
  end(code: number, reason: string): void;
}

const HANDSHAKE_MS = 10_000;
const FINISH_INPUT_MS = 20_000;
const MAX_VIEWERS_PER_ACCOUNT = 100;
const CLOSE = { normal: 1000, goingAway: 1001, tryAgain: 1013 } as const;

const stillTyping = () =>
  new WheelhouseError('failed_precondition', 'Your text is still being typed into the page.', {
    next: 'Try again when it has finished.',
  });

function modeOf({ caller, viewerId, lease }: Viewer): ViewerMode {
  if (isHiddenFrom(lease, caller)) return 'blank';
  return lease && isHolder(lease, caller) && viewerId !== undefined && viewerId === lease.viewerId ? 'drive' : 'watch';
}

const leaseDrivenBy = (viewer: Viewer) => (modeOf(viewer) === 'drive' ? viewer.lease : undefined);

export function createGateway(deps: GatewayDeps) {
  const { settings, logger, accounts, directory, leases, control, presence, observations } = deps;
  const lapseMs = settings.limits.control_lapse;
  const viewers = new Map<Viewer, Promise<void>>();
  const viewersOf = (screenId: string) => [...viewers.keys()].filter(({ screen }) => screen.id === screenId);

  function apply(viewer: Viewer, lease: Lease | undefined): void {
    viewer.lease = lease;
    viewer.leaseVersion++;
    viewer.relay?.setMode(modeOf(viewer));
  }

  leases.onWrite((screenId, lease) => {
    for (const viewer of viewersOf(screenId)) apply(viewer, lease);
  });

  /** Reads the store, because another replica may have changed the lease. */
  async function rereadLease(viewer: Viewer): Promise<void> {
    const { leaseVersion } = viewer;
    const lease = await leases.current(viewer.screen.id);
    if (viewer.leaseVersion === leaseVersion) apply(viewer, lease);
  }

  const unsubscribe = leases.onReplicaWrite((screenId) => {
    for (const viewer of viewersOf(screenId)) {
      viewer.leaseVersion++;
      // If this fails, the viewer's next check reads the lease again.
      rereadLease(viewer).catch(() => undefined);
    }
  });

  async function endAccess(viewer: Viewer): Promise<void> {
    const lease = leaseDrivenBy(viewer);
    viewer.end(VIEWER_CLOSE.accessEnded, 'Your access to this screen has ended.');
    if (lease) await control.end(lease, { why: 'access_ended' });
  }

  async function recheck(viewer: Viewer): Promise<void> {
    if (!(await directory.may(viewer.caller, viewer.screen.id, 'watch'))) return endAccess(viewer);
    await rereadLease(viewer);
    const lease = leaseDrivenBy(viewer);
    if (!lease) return;
    if (!(await directory.may(viewer.caller, viewer.screen.id, 'control')))
      await control.end(lease, { why: 'access_ended' });
    else if (lease.expiresAt - Date.now() < lapseMs * 0.9) await leases.renew(lease);
  }

  /** Lasts as long as the viewer stays. */
  async function serve(viewer: Viewer, socket: ViewerSocket, server: ServerConnection, ended: Promise<void>) {
    const { caller, screen } = viewer;
    const input = createInputCounter();
    const watch = accounts.watch(caller);
    const closeOnError = (work: Promise<void>) =>
      work.catch((error: unknown) => {
        logger.warn({ err: error, screen: screen.id }, "A viewer's access could not be checked");
        viewer.end(CLOSE.tryAgain, 'Your access could not be checked.');
      });
    watch.signal.addEventListener('abort', () => {
      const unknown = toWheelhouseError(watch.signal.reason).code === 'unavailable';
      void closeOnError(unknown ? Promise.reject(watch.signal.reason) : endAccess(viewer));
    });

    async function reportInput(): Promise<void> {
      const counts = input.takeCounts();
      if (counts) await observations.add(screen.id, 'input', { viewer: caller.account.name, ...counts });
    }

    function onEnd(side: 'viewer' | 'server', error: unknown): void {
      logger.debug({ err: error, screen: screen.id, side }, 'A viewer is gone');
      if (side === 'server') viewer.end(CLOSE.tryAgain, 'The screen has gone away.');
      else if (error instanceof ProtocolError) viewer.end(VIEWER_CLOSE.malformed, error.message);
      else viewer.end(CLOSE.normal, '');
    }

    const stopChecking = repeat(leaseTickMs(lapseMs), logger, 'check on a viewer', async () => {
      await closeOnError(recheck(viewer));
      await reportInput();
    });
    let leave: (() => Promise<void>) | undefined;
    try {
      const handshake = handshakeWithViewer(socket, server.size, server.format, screen.name);
      await within(handshake, HANDSHAKE_MS, () => new ProtocolError('The handshake took too long.'));
      await rereadLease(viewer);
      if (!socket.isOpen()) return;
      viewer.relay = startRelay({
        viewer: socket,
        server,
        mode: modeOf(viewer),
        reconnect: () => directory.connect(screen),
        prepareKey: directory.keyPreparer(screen),
        // In private not even counts are kept: they would give away the length of a password.
        onInput: (message) => (viewer.lease?.private ? undefined : input.count(message)),
        isPrivate: () => viewer.lease?.private === true,
        onEnd,
      });
      leave = await presence.arrive(screen.id, caller);
      await ended;
    } catch (error) {
      onEnd('viewer', error);
    } finally {
      if (!viewer.relay) server.stream.destroy();
      watch.stop();
      await stopChecking();
      await reportInput();
      const lease = leaseDrivenBy(viewer);
      if (lease) await leases.renew(lease);
      await leave?.();
    }
  }

  function admit(request: ViewerRequest, socket: ViewerSocket, server: ServerConnection): void {
    for (const earlier of request.viewerId ? viewersOf(request.screen.id) : []) {
      const same =
        earlier.viewerId === request.viewerId && earlier.caller.credential.id === request.caller.credential.id;
      if (same) earlier.end(VIEWER_CLOSE.replaced, 'Another connection has taken the place of this one.');
    }
    let markEnded = () => {};
    const ended = new Promise<void>((resolve) => {
      markEnded = resolve;
    });
    const viewer: Viewer = {
      ...request,
      lease: undefined,
      leaseVersion: 0,
      end(code, reason) {
        viewer.relay?.close();
        socket.close(code, reason);
        markEnded();
      },
    };
    const served = serve(viewer, socket, server, ended)
      .catch((error: unknown) => logger.warn({ err: error }, "A viewer's disconnection was not recorded"))
      .finally(() => viewers.delete(viewer));
    viewers.set(viewer, served);
  }

  return {
    /** Throws, before the socket is taken over, if the screen cannot be reached. The caller may watch it. */
    async accept(request: ViewerRequest, upgrade: Upgrade): Promise<void> {
      const own = [...viewers.keys()].filter(({ caller }) => caller.account.id === request.caller.account.id);
      if (own.length >= MAX_VIEWERS_PER_ACCOUNT) {
        throw new WheelhouseError(
          'resource_exhausted',
          `An account may have ${MAX_VIEWERS_PER_ACCOUNT} viewers open.`,
          {
            next: 'Close some of them.',
          },
        );
      }
      const server = await directory.connect(request.screen);
      const socket = acceptViewerSocket(upgrade);
      if (socket) admit(request, socket, server);
      else server.stream.destroy();
    },

    /** Resolves once what has been typed on the screen, through this replica, has been passed on. */
    async finishInput(screenId: string): Promise<void> {
      const finished = Promise.all(viewersOf(screenId).map(({ relay }) => relay?.finishInput()));
      await within(finished, FINISH_INPUT_MS, stillTyping);
    },

    async close(): Promise<void> {
      unsubscribe();
      for (const viewer of viewers.keys()) viewer.end(CLOSE.goingAway, 'The hub is stopping.');
      await Promise.all(viewers.values());
    },
  };
}
