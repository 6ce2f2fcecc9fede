import { execFile } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { installed } from '../contenders/peers.js';
import { startHub } from '../contenders/wheelhouse.js';
import { calm, scratchFolder, timed } from '../machine.js';

function shellFor([program, ...first], variables = {}) {
  const home = scratchFolder();
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, ...variables } };
  return async (...words) => (await promisify(execFile)(program, [...first, ...words], options)).stdout;
}

/** Each gives a way to run its commands, and to end what they started. */
const COMMAND_LINES = {
  async wheelhouse({ site }) {
    const hub = await startHub(site);
    const variables = { WHEELHOUSE_URL: hub.url, WHEELHOUSE_TOKEN: hub.token };
    return { run: shellFor([process.execPath, join(PACKAGE_ROOT, 'bin/wheelhouse.js')], variables), close: hub.close };
  },

  async 'agent-browser'({ chromium, display }) {
    const program = installed(`agent-browser/bin/agent-browser-linux-${process.arch}`);
    chmodSync(program, 0o755);
    const run = shellFor([program], {
      DISPLAY: display,
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
      AGENT_BROWSER_EXECUTABLE_PATH: chromium,
      AGENT_BROWSER_HEADED: '1',
      AGENT_BROWSER_ARGS: '--no-sandbox',
    });
    return { run, close: () => run('close') };
  },

  async 'playwright-cli'({ chromium, display }) {
    const config = join(scratchFolder(), 'config.json');
    const launchOptions = { executablePath: chromium, headless: false, chromiumSandbox: false };
    writeFileSync(config, JSON.stringify({ browser: { browserName: 'chromium', launchOptions } }));
    const variables = { DISPLAY: display, NO_UPDATE_NOTIFIER: '1' };
    const run = shellFor([process.execPath, installed('@playwright/cli/playwright-cli.js')], variables);
    return { run, openFlags: [`--config=${config}`], close: () => run('close') };
  },
};

/** Node's own start is timed beside each command, so that a slow moment of the machine falls on both. */
export const measureShell = ({ world, record, repeats, each }) =>
  each(Object.keys(COMMAND_LINES), async (name) => {
    const { run, openFlags = [], close } = await COMMAND_LINES[name](world);
    const node = shellFor([process.execPath, '-e', '']);
    async function snapshot() {
      if (!(await run('snapshot')).includes('heading')) throw new Error('The snapshot does not show the page.');
    }
    try {
      await run('open', world.site.url('/hello'), ...openFlags);
      for (let round = 0; round < 3; round++) await snapshot();
      for (let round = 0; round < repeats(20); round++) {
        await calm();
        const [nodeMs, ms] = [await timed(node), await timed(snapshot)];
        record('shell', name, { ms, beyond_node_ms: ms - nodeMs });
      }
    } finally {
      await close();
    }
  });
