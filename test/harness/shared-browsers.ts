import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '../../src/base/logger.ts';
import { settingsSchema } from '../../src/config/settings.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';

/** Makes the data folder of the browsers that worker.ts shares between files, and ends them after the last file. */
export default function sharedBrowsers({ provide }) {
  const dataDir = mkdtempSync(join(tmpdir(), 'wheelhouse-test-'));
  provide('sharedBrowsers', dataDir);
  return async () => {
    const settings = { ...settingsSchema.parse({}), data_dir: dataDir };
    const runtime = createRuntime(settings, createLogger('silent'));
    for (const { browserId } of await runtime.list()) await runtime.stop(browserId);
    await runtime.close();
    rmSync(dataDir, { recursive: true, force: true });
  };
}
