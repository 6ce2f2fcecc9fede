import { installNpmPackages } from './npm-packages.js';
import { run, stop } from './project.js';
import { installSystemPackages } from './system-packages.js';

export function installAndBuild() {
  installNpmPackages();
  if (!run(process.execPath, ['scripts/build.js'])) stop('The build failed. Its reason is above.');
}

/** Resolves with whether the system has these groups of packages. Any other failure ends the process. */
export async function setUp(groups) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    stop(`Wheelhouse needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  }
  // First, so that its question does not come after a wait.
  const complete = await installSystemPackages(groups);
  installAndBuild();
  return complete;
}
