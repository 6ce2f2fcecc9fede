import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { findProgram, SYSTEM_PATH } from './programs.ts';

/** A host file or folder, and where a sandbox sees it. */
export interface Mount {
  source: string;
  target: string;
  writable?: boolean;
}

const SYSTEM_FILES = [
  '/etc/fonts',
  '/etc/ld.so.cache',
  '/etc/alternatives',
  '/etc/localtime',
  '/var/cache/fontconfig',
  '/sys/devices/system/cpu',
];

/** On most systems these are links into /usr; on the rest they are folders. */
function systemRoots(): string[] {
  return ['/bin', '/sbin', '/lib', '/lib64']
    .filter(existsSync)
    .flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
    );
}

// Where deploy/allow-user-namespaces.sh puts the copy that has an AppArmor profile.
const APPARMOR_COPY_FOLDER = '/usr/local/lib/wheelhouse';

export const findBubblewrap = () =>
  findProgram('bwrap', `${APPARMOR_COPY_FOLDER}:${SYSTEM_PATH}:${process.env.PATH ?? ''}`);

/** Runs `command` with its own user, processes, network and files, and writes its first pid to descriptor 3. */
export function withBubblewrap(mounts: Mount[], command: string[]): string[] {
  return [
    findBubblewrap() ?? 'bwrap',
    ...['user', 'pid', 'net', 'ipc', 'uts', 'cgroup-try'].map((namespace) => `--unshare-${namespace}`),
    ...['--uid', '1000', '--gid', '1000', '--hostname', 'browser', '--new-session', '--cap-drop', 'ALL'],
    ...['--ro-bind', '/usr', '/usr'],
    ...systemRoots(),
    ...SYSTEM_FILES.flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm', '--tmpfs', '/tmp'],
    ...['--perms', '1777', '--dir', '/tmp/.X11-unix'],
    ...mounts.flatMap(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]),
    ...['--remount-ro', '/', '--chdir', '/tmp', '--info-fd', '3'],
    ...command,
  ];
}

// Takes a stage folder, then pairs of source and place on the stage up to "--", then the command.
// The script is fixed: every path arrives as an argument.
const STAGE_SCRIPT = `set -e
stage=$1; shift
mount -t tmpfs -o mode=1777 stage "$stage"
while [ "$1" != -- ]; do
  if [ -d "$1" ]; then mkdir -p "$stage$2"; else mkdir -p "$stage\${2%/*}"; : > "$stage$2"; fi
  mount --bind "$1" "$stage$2"
  shift 2
done
shift
mount --rbind "$stage" /tmp
cd /tmp
exec "$@"`;

/** Where a process started by `withDroppedPrivileges` finds a mount. */
export const stagedPath = (target: string) => `/tmp/stage${target}`;

/**
 * For a hub that is root. Mapping a user inside the sandbox would leave its processes root on the host, so the real
 * user is changed first. That user cannot enter root's folders: the mounts are first gathered under a private /tmp.
 * Every step replaces the one before, so no root process remains.
 */
export function withDroppedPrivileges(uid: number, stage: string, mounts: Mount[], command: string[]): string[] {
  return [
    ...['unshare', '--mount', '--propagation', 'slave', 'sh', '-c', `umask 022; ${STAGE_SCRIPT}`, 'stage', stage],
    ...mounts.flatMap(({ source, target }) => [source, `/stage${target}`]),
    '--',
    ...['setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups', '--inh-caps=-all', '--no-new-privs'],
    ...command,
  ];
}

/** Delays `command` until a line arrives on stdin, so that nothing runs if the hub dies before recording the pid. */
export function withStartSignal(command: string[]): string[] {
  return ['sh', '-c', 'read -r _ && exec "$@" </dev/null', 'gate', ...command];
}
