import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { readJson, root, run } from './project.js';

const INSTALLER = join(root, 'scripts/setup/install-debian-packages.sh');

/** Where there is no dpkg to ask, the programs that stand for a package. */
const PROGRAMS = {
  bubblewrap: ['bwrap'],
  chromium: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'],
  openbox: ['openbox'],
  'tigervnc-standalone-server': ['Xtigervnc', 'Xvnc'],
};

const SNAP_NOTE = `Ubuntu ships Chromium only as a snap, which cannot run inside another sandbox.
Install the .deb of Google Chrome or Microsoft Edge, and set browser.browser_type to chrome or edge.`;

const NAMESPACE_NOTE = `This system's AppArmor keeps programs from making user namespaces, which the sandbox needs.
\`node bin/wheelhouse.js doctor\` shows how to allow them.`;

const readIfThere = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

/** What set-up needs to know about this machine, and to do on it. */
const thisMachine = {
  platform: process.platform,
  isRoot: process.getuid?.() === 0,
  isUbuntu: /^ID="?ubuntu/m.test(readIfThere('/etc/os-release')),
  has: (program) => (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program))),
  installed(names) {
    const format = `\${db:Status-Status} \${Package}\n`;
    const { stdout } = spawnSync('dpkg-query', ['--show', '--showformat', format, ...names], { encoding: 'utf8' });
    return [...(stdout ?? '').matchAll(/^installed (\S+)/gm)].map(([, name]) => name);
  },
  refusesNamespaces: () =>
    readIfThere('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').trim() === '1' &&
    spawnSync('bwrap', ['--unshare-user', '--unshare-net', '--ro-bind', '/', '/', 'true']).status !== 0,
  async confirm(question) {
    if (!process.stdin.isTTY) return false;
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    prompt.on('SIGINT', () => process.exit(130));
    const closed = new Promise((resolve) => prompt.on('close', () => resolve('no')));
    const answer = await Promise.race([prompt.question(`${question} [Y/n] `).catch(() => 'no'), closed]);
    prompt.close();
    return /^(y|yes|)$/i.test(answer.trim());
  },
  run,
  say: (text) => console.error(text),
};

const describe = (packages) => packages.map(([name, purpose]) => `  ${name.padEnd(28)}${purpose}`).join('\n');

async function installWithApt(wanted, machine) {
  const installed = machine.installed(wanted.map(([name]) => name));
  const missing = wanted.filter(([name]) => !installed.includes(name));
  if (missing.length === 0) return true;

  const names = missing.map(([name]) => name);
  machine.say(`${machine.isRoot ? 'Installing' : 'Wheelhouse needs'} these Debian packages:\n${describe(missing)}`);
  const done = machine.isRoot
    ? machine.run('sh', [INSTALLER, ...names])
    : machine.has('sudo') &&
      (await machine.confirm('Install them through sudo? No service is started.')) &&
      machine.run('sudo', ['sh', INSTALLER, ...names]);
  if (!done) machine.say(`They were not installed. As root, run:\n  sh '${INSTALLER}' ${names.join(' ')}`);
  return done;
}

function suits(name, machine) {
  if (name === 'chromium') return !machine.isUbuntu;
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
export async function installSystemPackages(groups, machine = thisMachine) {
  if (machine.platform !== 'linux') {
    machine.say('Browsers run on Linux only. Run the hub on a Linux machine, in a virtual one, or under WSL 2.');
    return false;
  }
  const list = readJson('scripts/debian-packages.json');
  const wanted = groups.flatMap((group) => Object.entries(list[group]));
  if (!machine.has('apt-get') || !machine.has('dpkg-query')) return nameWhatIsMissing(wanted, machine);

  const available = wanted.filter(([name]) => suits(name, machine));
  const installed = await installWithApt(available, machine);
  const lacksBrowser = machine.isUbuntu && !['google-chrome', 'microsoft-edge'].some(machine.has);
  if (lacksBrowser) machine.say(SNAP_NOTE);
  const refused = installed && machine.refusesNamespaces();
  if (refused) machine.say(NAMESPACE_NOTE);
  return installed && !lacksBrowser && !refused;
}
