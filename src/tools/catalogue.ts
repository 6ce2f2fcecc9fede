import { actingTools } from './core/acting-tools.ts';
import { seeingTools } from './core/seeing.ts';
import { dataTools } from './data-tools.ts';
import { desktopTools } from './desktop/desktop-tools.ts';
import { askHuman } from './human/ask-human.ts';
import { lifecycleTools } from './lifecycle/lifecycle-tools.ts';
import { opsTools } from './ops/ops-tools.ts';
import type { Tool } from './tool.ts';
import { unifiedTools } from './unified/unified-tools.ts';
import { visionTools } from './vision/vision-tools.ts';
import { vncTools } from './vnc/vnc-tools.ts';

/** Every tool, in the order in which clients see them. */
export const CATALOGUE: readonly Tool[] = [
  ...actingTools,
  ...seeingTools,
  ...lifecycleTools,
  askHuman,
  ...unifiedTools,
  ...visionTools,
  ...dataTools,
  ...vncTools,
  ...desktopTools,
  ...opsTools,
];
