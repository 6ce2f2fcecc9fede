import { join } from 'node:path';
import { readJson, root, run, stop } from './project.js';

// npm's record of what it installed is also right after someone's own `npm install`, which a stamp of ours is not.
function areInstalled(folder) {
  try {
    const installed = readJson(join(folder, 'node_modules/.package-lock.json')).packages;
    return Object.entries(readJson(join(folder, 'package-lock.json')).packages).every(
      ([path, { version, optional }]) =>
        !path || installed[path]?.version === version || (optional && !installed[path]),
    );
  } catch {
    return false;
  }
}

/** `folder`, relative to the project's, holds a package.json and its lock file. */
export function installNpmPackages(folder = '') {
  if (areInstalled(folder)) return;
  console.error('Installing npm packages...');
  // Under `npm install -g` or `npm pack --dry-run`, npm hands its own mode down through the environment.
  const here = ['--global=false', '--location=project', '--dry-run=false', '--prefix', join(root, folder)];
  const all = ['--include=dev', '--include=optional', '--ignore-scripts', '--loglevel=error'];
  if (!run('npm', ['ci', ...here, ...all])) stop('npm could not install the packages. Its reason is above.');
}
