import { join } from 'node:path';
import { machineAt, runAsRoot } from './machine.js';
import { readJson, root } from './project.js';
import { allowUserNamespaces, hasChromiumOnlyAsSnap, provideBrowser } from './ubuntu.js';

const INSTALLER = join(root, 'scripts/setup/install-debian-packages.sh');

/** Where there is no dpkg to ask, the programs that stand for a package. */
const PROGRAMS = {
  bubblewrap: ['bwrap'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'],
  openbox: ['openbox'],
  'tigervnc-standalone-server': ['Xtigervnc', 'Xvnc'],
};

const describe = (packages) => packages.map(([name, purpose]) => `  ${name.padEnd(28)}${purpose}`).join('\n');

function installedAmong(names, machine) {
  const format = `\${db:Status-Status} \${Package}\n`;
  const statuses = machine.output('dpkg-query', ['--show', '--showformat', format, ...names]);
  return [...statuses.matchAll(/^installed (\S+)/gm)].map(([, name]) => name);
}

async function installWithApt(wanted, machine) {
  const installed = installedAmong(
    wanted.map(([name]) => name),
    machine,
  );
  const missing = wanted.filter(([name]) => !installed.includes(name));
  if (missing.length === 0) return true;

  const names = missing.map(([name]) => name);
  machine.say(`${machine.isRoot ? 'Installing' : 'Wheelhouse needs'} these Debian packages:\n${describe(missing)}`);
  const question = machine.isRoot ? undefined : 'Install them through sudo? No service is started.';
  return runAsRoot(machine, question, INSTALLER, names);
}

function suits(name, machine) {
  // Its rig needs root, and it conflicts with Docker's own packages.
  if (name === 'docker.io') return machine.isRoot && !machine.has('dockerd');
  return true;
}

function nameWhatIsMissing(wanted, machine) {
  const missing = wanted.filter(([name]) => PROGRAMS[name]?.every((program) => !machine.has(program)));
  if (missing.length === 0) return true;
  machine.say(`Install what this system calls these Debian packages:\n${describe(wanted)}`);
  machine.say(`Not found now: ${missing.map(([name]) => PROGRAMS[name][0]).join(', ')}.`);
  return false;
}

/** Installs what is missing of these groups, or says how. Resolves with whether all is there. */
export async function installSystemPackages(groups, machine = machineAt()) {
  if (machine.platform !== 'linux') {
    machine.say('Browsers run on Linux only. Run the hub on a Linux machine, in a virtual one, or under WSL 2.');
    return false;
  }
  const list = readJson('scripts/debian-packages.json');
  const wanted = groups.flatMap((group) => Object.entries(list[group]));
  if (!machine.has('apt-get') || !machine.has('dpkg-query')) return nameWhatIsMissing(wanted, machine);

  const needsChrome = hasChromiumOnlyAsSnap(machine);
  const available = wanted.filter(([name]) => (name === 'chromium' ? !needsChrome : suits(name, machine)));
  const installed = await installWithApt(available, machine);
  const hasBrowser = !needsChrome || (await provideBrowser(machine));
  // The profile is for a copy of bubblewrap, which must be installed first.
  return installed && (await allowUserNamespaces(machine)) && hasBrowser;
}
