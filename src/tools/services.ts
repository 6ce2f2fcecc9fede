import type { Logger } from '../base/logger.ts';
import type { Browsers } from '../browsers/browser.ts';
import type { Files } from '../browsers/files/files.ts';
import type { Settings } from '../config/settings.ts';
import type { Journal } from '../journal/journal.ts';
import type { Screens } from '../screens/screens.ts';
import type { Blobs } from '../store/blobs.ts';

/** The parts of the hub that tools and routes work with. */
export interface Services {
  settings: Settings;
  logger: Logger;
  /** The origin that people and clients reach the hub at. */
  publicUrl: string;
  journal: Journal;
  browsers: Browsers;
  blobs: Blobs;
  files: Files;
  screens: Screens;
}
