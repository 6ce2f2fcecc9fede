import { rawCdp } from './cdp/raw-cdp.ts';
import { downloads } from './files/downloads.ts';
import { pageSaving } from './files/page-saving.ts';
import { consoleLog } from './logs/console-log.ts';
import { networkLog } from './logs/network-log.ts';
import { httpAuth } from './network/http-auth.ts';
import { routes } from './network/routes.ts';
import { secretsFeature } from './secrets/feature.ts';
import type { Feature } from './session/feature.ts';
import { cookies } from './storage/cookies.ts';
import { storageState } from './storage/storage-state.ts';
import { webStorage } from './storage/web-storage.ts';

/** What lies behind a page: its logs, its network, its storage and its files. */
export const dataFeatures: Feature[] = [
  consoleLog,
  networkLog,
  routes,
  httpAuth,
  cookies,
  webStorage,
  storageState,
  downloads,
  pageSaving,
  rawCdp,
  secretsFeature,
];
