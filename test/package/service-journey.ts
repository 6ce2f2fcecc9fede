import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/logger.ts';
import { loadSettings } from '../../src/config/load.ts';
import { createRuntime } from '../../src/runtimes/create-runtime.ts';
import { runningHub } from '../../src/store/data-folder.ts';
import { startSystemdRig } from '../harness/rigs.ts';

/** Runs the shipped unit under a real systemd. `install` puts the package under the prefix that it is given. */
export async function serviceJourney(install) {
  const rig = await startSystemdRig({});
  onTestFinished(rig.stop);
  await install(join(rig.home, 'npm'));
  const installation = join(rig.home, 'npm/lib/node_modules/wheelhouse-mcp');
  const dataDir = join(rig.home, 'data');
  const writeUnit = (name, text) => writeFileSync(join(rig.home, '.config/systemd/user', name), text);

  // The rig's is a user's manager: it cannot change users, and protects folders only inside a user namespace.
  const unit = readFileSync(join(installation, 'deploy/wheelhouse.service'), 'utf8')
    .replace('User=wheelhouse', 'PrivateUsers=yes\nEnvironment=WHEELHOUSE_BROWSER_WARM_SPARES=0')
    .replace(/^(LimitNOFILE|WorkingDirectory)=.*/gm, '')
    .replaceAll('%S/wheelhouse', dataDir)
    .replace('/opt/wheelhouse', installation);
  writeUnit('wheelhouse.service', unit);
  const startBrowser = `/usr/bin/env node ${installation}/bin/wheelhouse.js browser start shop --data-dir ${dataDir}`;
  writeUnit('use-browser.service', `[Service]\nType=oneshot\nExecStart=${startBrowser}\n`);
  await rig.systemctl('daemon-reload');

  const runtime = createRuntime(loadSettings({ dataDir }, {}, {}), createLogger('silent'));
  onTestFinished(() => runtime.close());
  async function sandboxesAfter(...command) {
    const before = runningHub(dataDir)?.pid;
    await rig.systemctl(...command, 'wheelhouse');
    await expect.poll(() => runningHub(dataDir)?.pid ?? before).not.toBe(before);
    await rig.systemctl('start', 'use-browser');
    return runtime.list();
  }

  const first = await sandboxesAfter('start');
  expect(first).toMatchObject([{ generation: 1 }]);
  expect(await sandboxesAfter('restart')).toEqual(first);
  expect(await sandboxesAfter('kill', '--kill-who=main', '--signal=KILL')).toEqual(first);
  await rig.systemctl('stop', 'wheelhouse');
  expect(await runtime.list()).toEqual([]);
  expect(await rig.systemctl('show', '--property=Result', 'wheelhouse')).toBe('Result=success');
}
