import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { WheelhouseError } from '../base/errors.ts';
import { PACKAGE_ROOT } from '../base/installation.ts';
import { pause } from '../base/waiting.ts';
import { locate } from '../config/locate.ts';
import type { HubAddress } from '../mcp/hub-api.ts';
import { LOCAL_SCHEME, USER_HEADER } from '../protocol/local-authority.ts';
import { makeDataFolder, type RunningHub, runningHub } from '../store/data-folder.ts';
import type { CommonOptions } from './command.ts';

const START_TIMEOUT_MS = 40_000;

const fromHere = (path: string | undefined) => (path && !path.startsWith('~') ? resolve(path) : path);

export function localHeaders({ key }: RunningHub, user: string | undefined): Record<string, string> {
  return { authorization: `${LOCAL_SCHEME} ${key}`, ...(user && { [USER_HEADER]: encodeURIComponent(user) }) };
}

async function startInBackground(dataDir: string, config: string | undefined): Promise<RunningHub> {
  if (process.platform !== 'linux') {
    throw new WheelhouseError('invalid_argument', 'No hub is named, and one can be started only on Linux.', {
      next: "Set WHEELHOUSE_URL and WHEELHOUSE_TOKEN. The dashboard's Access page makes a token.",
    });
  }
  makeDataFolder(dataDir);
  const logFile = join(dataDir, 'hub.log');
  const log = openSync(logFile, 'a', 0o600);
  const earlierBytes = statSync(logFile).size;
  const args = ['serve', '--quiet', '--data-dir', dataDir, ...(config ? ['--config', config] : [])];
  const child = spawn(process.execPath, [join(PACKAGE_ROOT, 'bin/wheelhouse.js'), ...args], {
    cwd: dataDir,
    detached: true,
    stdio: ['ignore', 'ignore', log],
  });
  closeSync(log);
  child.unref();

  const logTail = () => readFileSync(logFile).subarray(earlierBytes).toString().trim().split('\n').slice(-4).join(' ');
  for (const giveUpAt = Date.now() + START_TIMEOUT_MS; Date.now() < giveUpAt; await pause(25)) {
    const hub = runningHub(dataDir);
    if (hub) {
      console.error(`Wheelhouse runs at ${hub.publicUrl}. For a sign-in link, run: wheelhouse user link owner`);
      return hub;
    }
    // Losing the folder to a hub that another client started at the same moment is no failure.
    if (child.exitCode !== null && !logTail().includes('Another hub')) break;
  }
  throw new WheelhouseError('unavailable', `The hub did not start. ${logTail()}`, { next: `Its log is ${logFile}.` });
}

/** An agent runs in whatever project it has open. That project's `.env` must not choose where a token goes. */
export const locateForAgent = (options: CommonOptions) =>
  locate({ ...options, dataDir: fromHere(options.dataDir), cwd: PACKAGE_ROOT });

/** Finds the hub anew for each message, since it may have been restarted with another key, or not at all. */
export function hubLocator(
  options: CommonOptions & { user?: string },
  { mayStart = true } = {},
): () => Promise<HubAddress> {
  const { variables, dataDir } = locateForAgent(options);
  const [url, token] = ['WHEELHOUSE_URL', 'WHEELHOUSE_TOKEN'].map(
    (wanted) => variables.findLast(({ name }) => name === wanted)?.value,
  );
  const bearer = token ? { authorization: `Bearer ${token.trim()}` } : undefined;
  if (url) {
    if (!bearer || !/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
      throw new WheelhouseError(
        'invalid_argument',
        'WHEELHOUSE_URL must be an http(s) address, with WHEELHOUSE_TOKEN beside it.',
        {
          next: 'Set both, or neither to use the hub on this machine.',
        },
      );
    }
    return async () => ({ url, headers: bearer });
  }
  let starting: Promise<RunningHub> | undefined;
  return async () => {
    let hub = runningHub(dataDir);
    if (!hub && !mayStart) {
      throw new WheelhouseError('unavailable', 'No hub is named, and none runs on this machine.', {
        next: "Set WHEELHOUSE_URL and WHEELHOUSE_TOKEN. The dashboard's Access page makes a token.",
      });
    }
    if (!hub) {
      starting ??= startInBackground(dataDir, fromHere(options.config)).finally(() => {
        starting = undefined;
      });
      hub = await starting;
    }
    return { url: hub.url, headers: bearer ?? localHeaders(hub, options.user) };
  };
}
