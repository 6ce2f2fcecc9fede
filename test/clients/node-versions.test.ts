import { join } from 'node:path';
import { test } from 'vitest';
import { nodeOf } from '../harness/outside-tools.ts';
import { WHEELHOUSE } from '../harness/served-hub.ts';
import { temporaryFolder } from '../harness/temporary.ts';
import { mainJourney } from '../package/main-journey.ts';

test.for([20, 24])('the main journey passes on Node %i', async (major) => {
  const home = temporaryFolder();
  const dataDir = join(home, 'data');
  const command = [nodeOf(major), WHEELHOUSE[1], 'serve', '--data-dir', dataDir];
  await mainJourney(command, dataDir, { cwd: home, env: { HOME: home, PATH: process.env.PATH } });
});
