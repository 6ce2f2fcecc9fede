import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, WheelhouseError } from '../../base/errors.ts';
import type { Check } from '../runtime.ts';
import { findBubblewrap } from './command-line.ts';
import { type LocalSettings, sandboxUid, withIsolation } from './launch-plan.ts';
import { findBrowser, findProgram, findWorkerFiles, SYSTEM_PATH } from './programs.ts';

const SETUP = 'Run `npm run setup`, or install';

const NAMESPACE_FIX =
  'Allow unprivileged user namespaces (on Ubuntu, with an AppArmor profile for bwrap; in a container, with a seccomp ' +
  'profile that permits them), or accept browsers with no sandbox by passing --isolation none.';

function programCheck(name: string, path: string | undefined, debianPackage: string): Check {
  if (path) return { name, ok: true, detail: path };
  return { name, ok: false, detail: `${name} is not installed.`, fix: `${SETUP} the package ${debianPackage}.` };
}

function browserCheck({ browser }: LocalSettings): Check {
  try {
    return { name: 'browser', ok: true, detail: findBrowser(browser.browser_type, browser.executable_path) };
  } catch (error) {
    const fix = error instanceof WheelhouseError ? error.next : undefined;
    return { name: 'browser', ok: false, detail: messageOf(error), fix };
  }
}

/** Runs `command` in a sandbox like a worker's. Resolves with its error output if it fails. */
function tryInSandbox(settings: LocalSettings, command: string[]): Promise<string | undefined> {
  // With nothing to gather, the stage can be the private /tmp itself, so a hub that is killed leaves no folder behind.
  const [program = '', ...args] = withIsolation(settings, '/tmp', [], command);
  const child = spawn(program, args, {
    env: { PATH: SYSTEM_PATH },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    timeout: 30_000,
  });
  let output = '';
  child.stderr?.on('data', (chunk) => {
    output += chunk;
  });
  child.stdio[3]?.on('data', () => undefined);
  return new Promise<string | undefined>((resolve) => {
    child.on('error', (error) => resolve(error.message));
    child.on('close', (code) => resolve(code === 0 ? undefined : output.trim() || `It exited with code ${code}.`));
  });
}

async function namespaceChecks(settings: LocalSettings): Promise<Check[]> {
  const error = await tryInSandbox(settings, ['true']);
  if (error) {
    const asRoot = sandboxUid(settings) !== undefined && /^(unshare|mount|setpriv)/.test(error);
    const fix = asRoot ? 'Root may not make mounts here. Run the hub as an ordinary user.' : NAMESPACE_FIX;
    return [{ name: 'namespaces', ok: false, detail: error, fix }];
  }
  if (settings.isolation === 'none') {
    return [{ name: 'namespaces', ok: true, detail: 'Not used: isolation is set to none.' }];
  }
  // Chromium's own sandbox makes these namespaces inside ours, and is refused exactly where this is.
  const nested = await tryInSandbox(settings, ['unshare', '--user', '--pid', '--net', '--fork', 'true']);
  return [
    { name: 'namespaces', ok: true, detail: 'A sandbox with its own user, processes, network and files starts.' },
    nested
      ? { name: "Chromium's sandbox", ok: false, detail: nested, fix: NAMESPACE_FIX }
      : { name: "Chromium's sandbox", ok: true, detail: 'The namespaces that it needs can be made inside a sandbox.' },
  ];
}

export async function checkLocalRuntime(settings: LocalSettings): Promise<Check[]> {
  if (process.platform !== 'linux') {
    const fix = 'Run Wheelhouse on Linux: a server, a virtual machine or WSL 2.';
    return [{ name: 'system', ok: false, detail: 'The local runtime needs Linux namespaces.', fix }];
  }
  const { bundle } = findWorkerFiles();
  const programs: Check[] = [
    browserCheck(settings),
    programCheck('Xtigervnc', findProgram('Xtigervnc'), 'tigervnc-standalone-server'),
    programCheck('openbox', findProgram('openbox'), 'openbox'),
    existsSync(join(bundle, 'worker.mjs'))
      ? { name: 'worker', ok: true, detail: bundle }
      : { name: 'worker', ok: false, detail: 'The worker has not been built.', fix: 'Run `npm run setup`.' },
  ];
  if (settings.isolation === 'sandbox') {
    const bubblewrap = programCheck('bwrap', findBubblewrap(), 'bubblewrap');
    programs.push(bubblewrap);
    if (!bubblewrap.ok) return programs;
  }
  return [...programs, ...(await namespaceChecks(settings))];
}
