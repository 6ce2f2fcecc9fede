import { seeingTools } from './core/seeing.ts';
import { desktopTools } from './desktop/desktop-tools.ts';
import type { Tool } from './tool.ts';
import { vncTools } from './vnc/vnc-tools.ts';

/** Every tool, in the order in which clients see them. */
export const CATALOGUE: readonly Tool[] = [
  // One line per list of tools.
  ...seeingTools,
  ...vncTools,
  ...desktopTools,
];
