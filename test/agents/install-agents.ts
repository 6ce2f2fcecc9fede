import { installNpmPackages } from '../../scripts/setup/npm-packages.js';

/** The clients have a package.json of their own, so that installing Wheelhouse does not fetch them. */
export default function installAgents() {
  installNpmPackages('test/agents');
}
