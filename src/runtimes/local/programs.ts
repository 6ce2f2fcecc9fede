import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { WheelhouseError } from '../../base/errors.ts';
import { PACKAGE_ROOT } from '../../base/installation.ts';
import type { SandboxSpec } from '../runtime.ts';

/** The sandbox sees the system's programs and nothing from a user's own PATH. */
export const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';

// The real programs, not the scripts on PATH that wrap them and add flags of their own.
const BROWSER_PATHS: Record<SandboxSpec['browserType'], string[]> = {
  chromium: [
    '/usr/lib/chromium/chromium',
    '/usr/lib64/chromium-browser/chromium-browser',
    '/usr/lib/chromium-browser/chromium-browser',
    '/usr/lib64/chromium/chrome',
  ],
  chrome: ['/opt/google/chrome/chrome'],
  edge: ['/opt/microsoft/msedge/msedge'],
};

const WRAPPERS = ['/usr/bin/chromium', '/usr/bin/chromium-browser'];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, searchPath = SYSTEM_PATH): string | undefined {
  return searchPath
    .split(':')
    .map((folder) => join(folder, name))
    .find(isProgram);
}

export function findBrowser(type: SandboxSpec['browserType'], executablePath: string | undefined): string {
  // Ubuntu has Chromium only as a snap, so the default type also takes the browsers that are built on it.
  const paths = type === 'chromium' ? Object.values(BROWSER_PATHS).flat() : BROWSER_PATHS[type];
  const standard = paths.find(isProgram);
  if (executablePath === undefined || (standard && WRAPPERS.includes(executablePath))) {
    if (standard) return realpathSync(standard);
    throw new WheelhouseError('failed_precondition', `The browser ${type} is not installed on the hub's machine.`, {
      next: `${type === 'chromium' ? 'Run `npm run setup`' : 'Install it'}, or set browser.executable_path. A snap cannot run in the sandbox.`,
      details: { looked_in: paths },
    });
  }
  if (isProgram(executablePath)) return realpathSync(executablePath);
  throw new WheelhouseError('failed_precondition', `browser.executable_path is no program: ${executablePath}`, {
    next: 'Point it at a Chromium-based browser, or leave it empty.',
  });
}

export interface WorkerFiles {
  node: string;
  /** Beside a Node that is linked against libraries of its own, as conda's is. */
  nodeLibraries: string | undefined;
  bundle: string;
  playwright: string;
}

export function findWorkerFiles(): WorkerFiles {
  const node = realpathSync(process.execPath);
  const libraries = join(dirname(node), '../lib');
  const ownsLibraries = existsSync(libraries) && readdirSync(libraries).some((name) => /^lib(node|uv)\.so/.test(name));
  return {
    node,
    nodeLibraries: ownsLibraries ? libraries : undefined,
    bundle: join(PACKAGE_ROOT, 'dist/sandbox'),
    playwright: dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')),
  };
}
