import type { Isolation } from '../../protocol/api/admin.ts';
import { profileBoundary } from '../profile-limit.ts';
import { type LocalSettings, sandboxUid } from './launch-plan.ts';

export function describeIsolation(settings: LocalSettings, cgroups: { memory: boolean; cpu: boolean }): Isolation {
  const sandboxed = settings.isolation === 'sandbox';
  const boundary = (name: string, on: string, off: string) => ({
    name,
    in_force: sandboxed,
    detail: sandboxed ? on : off,
  });
  const uid = sandboxUid(settings);
  const { max_cpus } = settings.browser;
  const megabytes = Math.round(settings.browser.max_memory / 1024 ** 2);
  return {
    sandboxed,
    boundaries: [
      boundary(
        'Files and processes',
        "Each browser sees its own profile and processes, and can read the system's programs.",
        "A browser can reach all that its user can, other browsers' profiles and screens included.",
      ),
      boundary(
        'Network',
        'A browser has no network of its own: the egress proxy is its only way out.',
        'Chromium is told to use the egress proxy, but nothing makes it.',
      ),
      boundary("Chromium's own sandbox", 'Pages run inside it.', 'It is switched off.'),
      boundary(
        'Managed policy',
        'Chromium itself refuses file: and chrome: addresses.',
        'Tools refuse file: and chrome: addresses; a person at the wheel and raw CDP can open them.',
      ),
      {
        name: 'User',
        in_force: true,
        detail:
          uid === undefined ? "Browsers run as the hub's user, not root." : `Browsers run as user ${uid}, not root.`,
      },
      {
        name: 'Memory',
        in_force: true,
        detail: `Each browser is held to ${megabytes} MB by ${cgroups.memory ? 'a cgroup' : 'a watchdog in the hub'}.`,
      },
      {
        name: 'Processor',
        in_force: true,
        detail: cgroups.cpu
          ? `Each browser is held to ${max_cpus} of the machine's cores by a cgroup, below the hub's priority.`
          : `Each browser runs on at most ${Math.ceil(max_cpus)} of the machine's cores, below the hub's priority.`,
      },
      profileBoundary(settings.browser.max_profile_size),
    ],
  };
}
