import { actions } from './actions/feature.ts';
import { cdpClients } from './cdp/clients/feature.ts';
import { rawCdp } from './cdp/raw-cdp.ts';
import { checks } from './checks/feature.ts';
import { debugging } from './debugging/feature.ts';
import { emulationFeatures } from './emulation/feature.ts';
import { downloads } from './files/downloads.ts';
import { pageSaving } from './files/page-saving.ts';
import { guardCommands } from './guard/feature.ts';
import { highlights } from './highlights/feature.ts';
import { consoleLog } from './logs/console-log.ts';
import { networkLog } from './logs/network-log.ts';
import { httpAuth } from './network/http-auth.ts';
import { routes } from './network/routes.ts';
import { pageTools } from './page-tools/feature.ts';
import { performanceTraces } from './performance/feature.ts';
import { pictures } from './pictures/feature.ts';
import { promptFeatures } from './prompts/feature.ts';
import { secretsFeature } from './secrets/feature.ts';
import type { Feature } from './session/feature.ts';
import { sleeping } from './session/page-loading.ts';
import { sideBySide } from './session/side-by-side.ts';
import { cookies } from './storage/cookies.ts';
import { storageState } from './storage/storage-state.ts';
import { webStorage } from './storage/web-storage.ts';
import { takeoverFeature } from './takeover/feature.ts';
import { tracing } from './tracing/feature.ts';
import { video } from './video/feature.ts';
import { seeing } from './view/feature.ts';

/** The worker's features, in the order in which they are set up. */
export const FEATURES: Feature[] = [
  actions,
  seeing,
  sleeping,
  sideBySide,
  guardCommands,
  takeoverFeature,
  ...promptFeatures,
  consoleLog,
  networkLog,
  performanceTraces,
  checks,
  pageTools,
  routes,
  httpAuth,
  ...emulationFeatures,
  cookies,
  webStorage,
  storageState,
  downloads,
  pageSaving,
  debugging,
  rawCdp,
  cdpClients,
  secretsFeature,
  pictures,
  tracing,
  highlights,
  video,
];
