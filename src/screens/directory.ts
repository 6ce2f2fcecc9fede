import type { Duplex } from 'node:stream';
import { type Caller, requireRole } from '../accounts/caller.ts';
import { ProtocolError, StreamEnded } from '../base/byte-reader.ts';
import { messageOf, WheelhouseError } from '../base/errors.ts';
import type { Frame } from '../base/frame.ts';
import { printable, shorten } from '../base/text.ts';
import { untilAborted, within } from '../base/waiting.ts';
import type { Browser, Browsers, Need } from '../browsers/browser.ts';
import type { DesktopSettings } from '../config/sections/desktops.ts';
import type { Settings } from '../config/settings.ts';
import { mapKeysym } from '../protocol/commands/takeover.ts';
import { coverSecrets } from './cover-secrets.ts';
import { dialDesktop, readDesktopPassword } from './outside-desktop.ts';
import { createRfbClient, type RfbClient } from './rfb/client.ts';
import { handshakeWithServer, type ServerConnection } from './rfb/handshake.ts';
import type { PrepareKey } from './rfb/keysyms.ts';

/** Something that can be watched: a browser's screen, or an outside desktop. */
export type Screen =
  | { kind: 'browser'; id: string; name: string; browser: Browser }
  | { kind: 'desktop'; id: string; name: string; desktop: DesktopSettings };

const DESKTOP_PREFIX = 'desktop:';
const DEFAULT_BROWSER = ['browser', 'playwright'];
const HANDSHAKE_MS = 10_000;
const MAP_KEYSYM_MS = 30_000;

/** Undefined for an outside desktop. */
export const browserIdOf = (screenId: string) => (screenId.startsWith(DESKTOP_PREFIX) ? undefined : screenId);

export const browserScreen = (browser: Browser): Screen => ({
  kind: 'browser',
  id: browser.id,
  name: browser.name,
  browser,
});

export function requireHeaded(screen: Screen): void {
  if (screen.kind === 'desktop' || !screen.browser.headless) return;
  throw new WheelhouseError('failed_precondition', `The browser "${screen.name}" is headless: it has no screen.`, {
    next: 'Start one with a screen: browser_control with action "start", a new name and headless false.',
  });
}

function unreachable(screen: Screen, cause: unknown): WheelhouseError {
  const reason = printable(shorten(messageOf(cause), 200));
  return new WheelhouseError('unavailable', `The screen of "${screen.name}" cannot be reached. ${reason}`, {
    next:
      screen.kind === 'desktop'
        ? `Check that its VNC server runs, and the settings under desktops.${screen.name}.`
        : 'Try again in a moment.',
    cause,
  });
}

export type Directory = ReturnType<typeof createDirectory>;

export function createDirectory({ settings, browsers }: { settings: Settings; browsers: Browsers }) {
  function desktopsOf({ account, browserId }: Caller): Map<string, DesktopSettings> {
    // A token that is bound to a browser reaches nothing else.
    const all = browserId ? [] : Object.entries(settings.desktops);
    return new Map(
      all.filter(([, { users }]) => users.some((user) => user.toLowerCase() === account.name.toLowerCase())),
    );
  }

  /** The ownership check of screens. `type` is a screen's id too. */
  async function find(caller: Caller, type: string | undefined, need: Need): Promise<Screen> {
    const desktops = desktopsOf(caller);
    const name = type?.startsWith(DESKTOP_PREFIX) ? type.slice(DESKTOP_PREFIX.length) : type;
    const desktop = name === undefined ? undefined : desktops.get(name);
    if (name !== undefined && desktop) {
      if (need === 'control') requireRole(caller, 'operator', 'Driving a desktop');
      if (need === 'own') requireRole(caller, 'admin', 'Taking a desktop from another person');
      return { kind: 'desktop', id: DESKTOP_PREFIX + name, name, desktop };
    }
    try {
      return browserScreen(
        await browsers.resolve(caller, type && !DEFAULT_BROWSER.includes(type) ? type : undefined, need),
      );
    } catch (error) {
      if (!(error instanceof WheelhouseError) || error.code !== 'not_found') throw error;
      const others = desktops.size > 0 ? `, or one of your desktops: ${[...desktops.keys()].join(', ')}` : '';
      throw new WheelhouseError('not_found', 'You have no browser or desktop by that name.', {
        next: `Use "browser" for your default browser, or a browser's id${others}.`,
      });
    }
  }

  async function handshake(screen: Screen, stream: Duplex, password?: Buffer): Promise<ServerConnection> {
    try {
      return await within(
        handshakeWithServer(stream, password),
        HANDSHAKE_MS,
        () => new Error('It did not answer in time.'),
      );
    } catch (cause) {
      stream.destroy();
      throw unreachable(screen, cause);
    }
  }

  /** No ownership check, and no browser is woken. The caller destroys the stream. */
  async function connect(screen: Screen): Promise<ServerConnection> {
    requireHeaded(screen);
    if (screen.kind === 'browser') return handshake(screen, await browsers.dial(screen.id, 'screen'));
    const password = await readDesktopPassword(screen.name, screen.desktop);
    return handshake(screen, dialDesktop(screen.desktop), password);
  }

  return {
    desktopsOf,
    find,
    connect,

    /** Undefined for an outside desktop, whose keymap is not ours to change. */
    keyPreparer(screen: Screen): PrepareKey | undefined {
      if (screen.kind === 'desktop') return undefined;
      return async (keysym) => {
        await browsers.send(screen.id, mapKeysym, { keysym }, { wake: false, deadline: Date.now() + MAP_KEYSYM_MS });
      };
    },

    /** Lends `use` the hub's own viewer, which the signal cuts off. */
    async withClient<T>(screen: Screen, signal: AbortSignal, use: (client: RfbClient) => Promise<T>): Promise<T> {
      const cover = (frame: Frame) => coverSecrets(browsers, screen.id, frame);
      const connection = await connect(screen);
      try {
        signal.throwIfAborted();
        return await untilAborted(
          use(createRfbClient(connection, screen.kind === 'browser' ? cover : undefined)),
          signal,
        );
      } catch (error) {
        throw error instanceof StreamEnded || error instanceof ProtocolError ? unreachable(screen, error) : error;
      } finally {
        connection.stream.destroy();
      }
    },

    async may(caller: Caller, screenId: string, need: Need): Promise<boolean> {
      try {
        await find(caller, screenId, need);
        return true;
      } catch (error) {
        if (error instanceof WheelhouseError && ['not_found', 'permission_denied'].includes(error.code)) return false;
        throw error;
      }
    },
  };
}
