import type { Accounts } from '../accounts/accounts.ts';
import type { Logger } from '../base/logger.ts';
import type { Browsers } from '../browsers/browser.ts';
import type { Settings } from '../config/settings.ts';
import type { Requests } from '../guard/requests.ts';
import type { Journal } from '../journal/journal.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Store } from '../store/store.ts';
import { createControl } from './control.ts';
import { createDirectory } from './directory.ts';
import { createGateway } from './gateway/gateway.ts';
import { createPresence } from './gateway/presence.ts';
import { createLeaseStore } from './lease-store.ts';
import { createObservations } from './observations.ts';
import { createRequestScreens } from './request-screens.ts';
import { createScreenshots } from './screenshots.ts';
import { createStatus } from './status.ts';
import { createThumbnails } from './thumbnails.ts';

interface ScreensOptions {
  store: Store;
  blobs: Blobs;
  settings: Settings;
  logger: Logger;
  publicUrl: string;
  journal: Journal;
  accounts: Pick<Accounts, 'watch' | 'people'>;
  browsers: Browsers;
  requests: Pick<Requests, 'records' | 'get' | 'urlOf'>;
}

// Several times the longest pause between two checks of a lease.
const MIN_EXTENSION_MS = 10_000;

export type Screens = ReturnType<typeof createScreens>;

export function createScreens(options: ScreensOptions) {
  const directory = createDirectory(options);
  const leases = createLeaseStore(options.store, options.settings.limits.control_lapse);
  const observations = createObservations(options.store);
  const screenshots = createScreenshots(options.blobs);
  async function mustBePrivate(screenId: string): Promise<boolean> {
    const handoffs = await options.requests.records.pendingHandoffs(screenId);
    return handoffs.some((handoff) => handoff.private === 1);
  }
  async function extendHandoffs(screenId: string): Promise<void> {
    const { records } = options.requests;
    const lifetime = Math.max(options.settings.limits.request_lifetime, MIN_EXTENSION_MS);
    for (const { id, expires_at } of await records.pendingHandoffs(screenId)) {
      if (expires_at - Date.now() < lifetime * 0.9)
        await records.change(id, 'pending', { expires_at: Date.now() + lifetime });
    }
  }
  const deps = { ...options, directory, leases, observations, screenshots, mustBePrivate, extendHandoffs };
  const presence = createPresence(deps);
  const control = createControl({ ...deps, finishInput: (screenId): Promise<void> => gateway.finishInput(screenId) });
  const gateway = createGateway({ ...deps, control, presence });
  const thumbnails = createThumbnails(deps);
  options.browsers.onRemove(observations.forget);
  options.browsers.onRemove(screenshots.forget);

  return {
    directory,
    control,
    gateway,
    observations,
    thumbnails,
    screenshots,
    ofRequests: createRequestScreens(deps),
    statusOf: createStatus({ ...deps, presence }),

    /** Leases stay in the store: a person keeps the wheel through a restart of the hub. */
    async close(): Promise<void> {
      await gateway.close();
      await Promise.all([control.close(), presence.close(), thumbnails.close()]);
    },
  };
}
