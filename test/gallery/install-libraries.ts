import { installNpmPackages } from '../../scripts/setup/npm-packages.js';

/** The libraries have a package.json of their own, so that installing Wheelhouse does not fetch them. */
export default function installLibraries() {
  installNpmPackages('test/gallery');
}
