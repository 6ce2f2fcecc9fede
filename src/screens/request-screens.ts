import type { Caller } from '../accounts/caller.ts';
import { WheelhouseError } from '../base/errors.ts';
import { pause } from '../base/waiting.ts';
import type { Browsers } from '../browsers/browser.ts';
import { noSuchRequest } from '../guard/request-errors.ts';
import type { HumanRequestRecord } from '../guard/request-records.ts';
import { isOwnRequest, type Requests } from '../guard/requests.ts';
import type { WatchArguments, WatchedRequest } from '../protocol/chat-screen.ts';
import { type Picture, takePicture } from '../protocol/commands/pictures.ts';
import type { Directory } from './directory.ts';
import type { LeaseStore } from './lease-store.ts';

interface Deps {
  browsers: Browsers;
  directory: Directory;
  leases: LeaseStore;
  requests: Pick<Requests, 'records' | 'get' | 'urlOf'>;
}

interface View {
  request: WatchedRequest;
  /** In base64. Left out if the frame shows it already. */
  png?: string;
}

const FRAME_MS = 250;
const LONG_POLL_MS = 5000;
const CAPTURE_MS = 3000;
const MAX_WATCHERS_PER_ACCOUNT = 20;

/** Lets an agent's client watch the browser that one of its own requests is about, for as long as that is pending. */
export function createRequestScreens({ browsers, directory, leases, requests }: Deps) {
  const captures = new Map<string, Promise<Picture | null>>();
  const watchers = new Map<string, number>();

  /** However many watch, a screen is captured once for each frame. */
  function capture(browserId: string): Promise<Picture | null> {
    const recent = captures.get(browserId);
    if (recent) return recent;
    const options = { wake: false, deadline: Date.now() + CAPTURE_MS };
    const taking = browsers.send(browserId, takePicture, { of: 'now', large: true }, options).catch(() => null);
    captures.set(browserId, taking);
    void taking.then(() => setTimeout(() => captures.delete(browserId), FRAME_MS).unref());
    return taking;
  }

  async function screenOf(caller: Caller, { state, browser_id: browserId }: HumanRequestRecord) {
    const mayWatch = state === 'pending' && browserId && (await directory.may(caller, browserId, 'watch'));
    const browser = mayWatch ? await browsers.get(browserId) : undefined;
    if (!browser || browser.headless) return { screen: 'none', taken: false } as const;
    const picture = browser.state === 'running' ? await capture(browser.id) : null;
    // Read after the capture, since a private takeover may have begun during it.
    const lease = await leases.current(browser.id);
    if (lease?.private) return { screen: 'private', taken: true } as const;
    return { screen: picture ? 'live' : 'unavailable', taken: lease !== undefined, picture } as const;
  }

  async function find(caller: Caller, { request_id: id, summary = '' }: WatchArguments) {
    if (id === undefined) return requests.records.pendingWithSummary(caller.account.id, caller.credential.id, summary);
    const request = await requests.get(id);
    if (request && isOwnRequest(request, caller)) return request;
    throw noSuchRequest(id);
  }

  async function look(caller: Caller, args: WatchArguments, showsScreen: boolean): Promise<View | undefined> {
    const request = await find(caller, args);
    if (!request) return undefined;
    const { id, kind, state, summary } = request;
    const { screen, taken, picture } = await screenOf(caller, showsScreen ? request : { ...request, browser_id: null });
    const version = [state, screen, taken, picture?.digest].join(' ');
    return {
      request: { id, kind, state, summary, url: requests.urlOf(id), screen, taken, version },
      png: version === args.version ? undefined : picture?.png,
    };
  }

  function count(accountId: string, change: number): void {
    const now = (watchers.get(accountId) ?? 0) + change;
    if (now > MAX_WATCHERS_PER_ACCOUNT) {
      throw new WheelhouseError('resource_exhausted', `An account may watch ${MAX_WATCHERS_PER_ACCOUNT} at once.`, {
        next: 'Close some conversations, or open the dashboard.',
      });
    }
    if (now === 0) watchers.delete(accountId);
    else watchers.set(accountId, now);
  }

  return {
    /** Resolves as soon as there is something new to show, or after a few seconds. Undefined if no request matches yet. */
    async watch(caller: Caller, args: WatchArguments, showsScreen: boolean, signal: AbortSignal) {
      count(caller.account.id, 1);
      try {
        const until = Date.now() + LONG_POLL_MS;
        for (;;) {
          const view = await look(caller, args, showsScreen);
          if ((view && view.request.version !== args.version) || Date.now() >= until) return view;
          await pause(FRAME_MS, signal);
        }
      } finally {
        count(caller.account.id, -1);
      }
    },
  };
}
