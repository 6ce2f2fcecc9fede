import { seeingTools } from './core/seeing.ts';
import type { Tool } from './tool.ts';

/** Every tool, in the order in which clients see them. */
export const CATALOGUE: readonly Tool[] = [
  // One line per list of tools.
  ...seeingTools,
];
