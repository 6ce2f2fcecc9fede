// The two things that Ubuntu needs beyond packages. Even root is asked, since each changes what the machine trusts.
import { join } from 'node:path';
import { runAsRoot } from './machine.js';
import { root } from './project.js';

// The hub looks in these places too: see src/runtimes/local/programs.ts.
const BROWSERS = ['/usr/lib/chromium/chromium', '/opt/google/chrome/chrome', '/opt/microsoft/msedge/msedge'];
const SYSTEM_BWRAP = '/usr/bin/bwrap';
const OWN_BWRAP = '/usr/local/lib/wheelhouse/bwrap';

const RESTRICTION = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';
// Chromium's sandbox inside ours. Some profiles allow only the outer one.
const NESTED_SANDBOX = [
  ...['--unshare-user', '--unshare-net', '--ro-bind', '/', '/'],
  ...['unshare', '--user', '--pid', '--net', '--fork', 'true'],
];

/** True on Ubuntu, and on those systems made from it that add no Chromium package of their own. */
export function hasChromiumOnlyAsSnap(machine) {
  if (!/^ID(_LIKE)?=.*\bubuntu\b/m.test(machine.read('/etc/os-release'))) return false;
  return !/^Package: chromium$/m.test(machine.output('apt-cache', ['show', 'chromium']));
}

/** Resolves with whether the machine has a browser that runs in a sandbox. */
export async function provideBrowser(machine) {
  if (BROWSERS.some(machine.exists)) return true;
  machine.say(
    "This system has Chromium only as a snap, which cannot run inside Wheelhouse's sandbox. Google Chrome can.\n" +
      "Its package comes from dl.google.com, under Google's terms, and adds Google's apt source for updates.",
  );
  return runAsRoot(machine, 'Install Google Chrome?', join(root, 'scripts/setup/install-chrome.sh'));
}

/** Resolves with whether AppArmor lets sandboxes start. */
export async function allowUserNamespaces(machine) {
  const script = join(root, 'deploy/allow-user-namespaces.sh');
  const works = () => machine.worksUnprivileged(machine.exists(OWN_BWRAP) ? OWN_BWRAP : SYSTEM_BWRAP, NESTED_SANDBOX);

  if (machine.read(RESTRICTION).trim() === '1' && !works()) {
    machine.say(
      'AppArmor keeps programs here from using user namespaces, which the sandbox needs. A profile for a copy of\n' +
        `bubblewrap, ${OWN_BWRAP}, allows them. Any user of this machine can run that copy.`,
    );
    if (!(await runAsRoot(machine, 'Add the copy and its AppArmor profile?', script))) return false;
    if (works()) return true;
    machine.say('Sandboxes still do not start. `node bin/wheelhouse.js doctor` shows why.');
    return false;
  }
  if (machine.exists(OWN_BWRAP) && machine.read(OWN_BWRAP) !== machine.read(SYSTEM_BWRAP)) {
    machine.say(`The system has updated bubblewrap, and ${OWN_BWRAP} is a copy of the old one.`);
    await runAsRoot(machine, 'Update the copy?', script);
  }
  return true;
}
