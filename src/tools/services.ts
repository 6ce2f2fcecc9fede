import type { Accounts } from '../accounts/accounts.ts';
import type { Logger } from '../base/logger.ts';
import type { BrowserService } from '../browsers/browsers.ts';
import type { Files } from '../browsers/files/files.ts';
import type { HeldRequests } from '../browsers/held-requests.ts';
import type { Videos } from '../browsers/videos/videos.ts';
import type { Settings } from '../config/settings.ts';
import type { Egress } from '../egress/egress.ts';
import type { ExposedPorts } from '../egress/exposed/exposed-ports.ts';
import type { Notifier } from '../guard/notifier.ts';
import type { RateLimits } from '../guard/rate-limits.ts';
import type { Requests } from '../guard/requests.ts';
import type { Rules } from '../guard/rules.ts';
import type { Backlog } from '../journal/backlog.ts';
import type { Journal } from '../journal/journal.ts';
import type { Ops } from '../ops/ops.ts';
import type { Routines } from '../routines/routines.ts';
import type { Screens } from '../screens/screens.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Store } from '../store/store.ts';

/** The hub's services. A route gets them all; a tool gets those that it names. */
export interface Services {
  settings: Settings;
  logger: Logger;
  /** The origin that people and clients reach the hub at. */
  publicUrl: string;
  store: Store;
  journal: Journal;
  backlog: Backlog;
  accounts: Accounts;
  rateLimits: RateLimits;
  notifier: Notifier;
  requests: Requests;
  rules: Rules;
  heldRequests: HeldRequests;
  egress: Egress;
  exposedPorts: ExposedPorts;
  browsers: BrowserService;
  blobs: Blobs;
  files: Files;
  videos: Videos;
  screens: Screens;
  routines: Routines;
  ops: Ops;
}
