import { WheelhouseError } from '../../base/errors.ts';
import { printable, shorten } from '../../base/text.ts';
import type { ServiceSettings } from '../../config/sections/ops.ts';
import type { UnitAction } from '../../protocol/ops-link.ts';
import { isListed } from '../allowlist.ts';
import type { Unit } from './service-manager.ts';

type Allowlist = Pick<ServiceSettings, 'allowed_units'>;

// Not a glob, an option, a path or a bare template: systemctl would take each for something more than one unit.
const UNIT_NAME = /^\w[\w:.\\-]*(@[\w:.\\@-]+)?\.[a-z]+$/;
const ANY_TYPE = /\.(service|socket|timer|path|target|mount|automount|swap|device|slice|scope)$/;
// The other types are how systemd powers off, mounts disks and groups processes.
const MANAGED_TYPE = /\.(service|socket|timer|path)$/;

const PROTECTED = [
  ...['ssh', 'ssh@*', 'sshd', 'sshd@*', 'sshd-*'],
  ...['systemd-*', 'dbus', 'dbus-*', 'udev', 'polkit', 'user@*', 'user-runtime-dir@*', 'modprobe@*', 'initrd-*'],
  ...['emergency', 'rescue', 'debug-shell', 'getty@*', '*-getty', '*-getty@*', 'autovt@*', 'system-update-cleanup'],
  ...['wheelhouse', 'wheelhouse-*', 'wheelhouse@*'],
];

const isProtectedName = (unit: string) => isListed(PROTECTED, unit.replace(ANY_TYPE, ''));

function isOnList({ allowed_units }: Allowlist, unit: string): boolean {
  return isListed(allowed_units, unit) || isListed(allowed_units, unit.replace(/\.service$/, ''));
}

function refusal(unit: string, why: string, next = 'No setting allows it; a person must do it on the machine.') {
  return new WheelhouseError('permission_denied', `${unit} ${why}.`, { next, details: { unit_name: unit } });
}

/** `nginx` is `nginx.service`, as for systemctl. */
export function fullUnitName(given: string): string {
  return ANY_TYPE.test(given) ? given : `${given}.service`;
}

export function isUnitAllowed(allowlist: Allowlist, unit: string): boolean {
  return UNIT_NAME.test(unit) && MANAGED_TYPE.test(unit) && !isProtectedName(unit) && isOnList(allowlist, unit);
}

/** The unit's full name, if that name alone gives no reason to refuse. */
export function checkUnitName(allowlist: Allowlist, given: string): string {
  const unit = fullUnitName(given);
  if (unit.length > 255 || !UNIT_NAME.test(unit)) {
    throw new WheelhouseError('invalid_argument', `"${printable(shorten(given, 100))}" is not the name of one unit.`, {
      next: 'Give a name such as nginx.service; service_list_services shows them.',
    });
  }
  if (isProtectedName(unit)) throw refusal(unit, 'is protected');
  if (!MANAGED_TYPE.test(unit)) throw refusal(unit, 'is not a service, socket, timer or path');
  if (!isOnList(allowlist, unit)) {
    throw refusal(unit, 'is not an allowed unit', 'An admin can add it to tools.service.allowed_units.');
  }
  return unit;
}

/** What only systemd can tell: whether the unit exists, its other names, and what would go down with it. */
export function checkLoadedUnit(
  unit: Pick<Unit, 'id' | 'names' | 'loadState' | 'dependents'>,
  ownUnits: readonly string[],
  action?: UnitAction,
): void {
  const isProtected = (name: string) => isProtectedName(name) || ownUnits.includes(name);
  if ([unit.id, ...unit.names].some(isProtected)) throw refusal(unit.id, 'is protected');
  if (unit.loadState === 'not-found') {
    throw new WheelhouseError('not_found', `There is no unit ${unit.id}.`, {
      next: 'service_list_services shows the allowed units.',
      details: { unit_name: unit.id },
    });
  }
  const protectedDependent = action === 'stop' || action === 'restart' ? unit.dependents.find(isProtected) : undefined;
  if (protectedDependent) throw refusal(unit.id, `would take the protected ${protectedDependent} down with it`);
}

/** The services that a process runs in, from the text of /proc/PID/cgroup. */
export function unitsInCgroup(cgroups: string): string[] {
  return cgroups.split(/[/\n]/).filter((part) => part.endsWith('.service'));
}
