import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'vitest';
import { runtimeContract } from '../../runtimes/contract.ts';

describe('the local runtime', () => {
  runtimeContract({
    settingsOf(hub, dataDir) {
      mkdirSync(dataDir, { recursive: true, mode: 0o700 });
      if (hub === 'blind') writeFileSync(join(dataDir, 'browsers'), 'A file, where the folder should be.');
      return {};
    },
  });
});
