import { existsSync } from 'node:fs';

/** Where Edge is missing, asking for it is the plainest way to make a start fail. */
export const HAS_EDGE = existsSync('/opt/microsoft/msedge/msedge');
