import { cdp } from './cdp/toolset.ts';
import { core } from './core/toolset.ts';
import { desktop } from './desktop/toolset.ts';
import { devtools } from './devtools/toolset.ts';
import { emulation } from './emulation/toolset.ts';
import { expose } from './expose/toolset.ts';
import { network } from './network/toolset.ts';
import { ops } from './ops/toolset.ts';
import { pdf } from './pdf/toolset.ts';
import { routines } from './routines/toolset.ts';
import { storage } from './storage/toolset.ts';
import { testing } from './testing/toolset.ts';
import { unified } from './unified/toolset.ts';
import { vision } from './vision/toolset.ts';
import { vnc } from './vnc/toolset.ts';

export const BUILT_IN_TOOLSETS = [
  core,
  unified,
  cdp,
  vision,
  pdf,
  storage,
  network,
  emulation,
  testing,
  devtools,
  routines,
  vnc,
  desktop,
  ops,
  expose,
];
