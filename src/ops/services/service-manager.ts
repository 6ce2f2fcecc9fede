import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { UnitAction } from '../../protocol/ops-link.ts';

/** A unit as systemd describes it. Times are milliseconds since 1970. */
export interface Unit {
  id: string;
  names: string[];
  description: string;
  loadState: string;
  state: string;
  subState: string;
  fileState: string;
  canReload: boolean;
  /** Units that stop or restart when this one does. */
  dependents: string[];
  pid: number | null;
  startedAt: number | null;
  exitedAt: number | null;
  /** `success`, or how the last run failed. */
  result: string;
  exitStatus: number | null;
  /** Restarts that systemd made by itself. */
  autoRestarts: number;
  memoryBytes: number | null;
  cpuSeconds: number | null;
}

/** A client of systemd, over D-Bus or through systemctl. */
export interface ServiceManager {
  /** Units that are loaded or installed, and match any of the globs. */
  names(patterns: string[], signal: AbortSignal): Promise<string[]>;
  show(units: string[], signal: AbortSignal): Promise<Unit[]>;
  /** Resolves when the job has ended, with whether it succeeded. */
  runJob(unit: string, action: UnitAction, signal: AbortSignal): Promise<boolean>;
  setEnabled(unit: string, enabled: boolean, signal: AbortSignal): Promise<void>;
}

const UNSET = 2 ** 64;

/** systemctl quotes a name with an escape in it as for a shell: `a\x2db.service` becomes `"a\\x2db.service"`. */
const unquote = (word: string) => (word.startsWith('"') ? word.slice(1, -1).replace(/\\(.)/g, '$1') : word);

// D-Bus gives lists, numbers and microseconds where systemctl gives text. Both have ways to say "no value".
const names = z
  .union([z.array(z.string()), z.string().transform((text) => text.split(' ').filter(Boolean).map(unquote))])
  .default([]);
const amount = z.coerce
  .number()
  .refine((value) => value < UNSET)
  .nullable()
  .catch(null);
const time = z
  .union([
    z.bigint().transform((microseconds) => Number(microseconds / 1000n)),
    z.string().transform((text) => Date.parse(text.replace(/^\w+ (\S+) (\S+) UTC$/, '$1T$2Z'))),
  ])
  .refine((milliseconds) => milliseconds > 0)
  .nullable()
  .catch(null);

const propertiesSchema = z.object({
  Id: z.string().min(1),
  Names: names,
  Description: z.string().default(''),
  LoadState: z.string().min(1),
  ActiveState: z.string().min(1),
  SubState: z.string().default(''),
  UnitFileState: z.string().default(''),
  CanReload: z.union([z.boolean(), z.stringbool()]).catch(false),
  RequiredBy: names,
  BoundBy: names,
  ConsistsOf: names,
  PropagatesStopTo: names,
  MainPID: amount,
  InactiveExitTimestamp: time,
  ExecMainStartTimestamp: time,
  ExecMainExitTimestamp: time,
  Result: z.string().default('success'),
  ExecMainStatus: amount,
  NRestarts: amount,
  MemoryCurrent: amount,
  CPUUsageNSec: amount,
});

export const UNIT_PROPERTIES = Object.keys(propertiesSchema.shape);

export function toUnit(properties: unknown): Unit {
  const { data, error } = propertiesSchema.safeParse(properties);
  if (!data) {
    throw new WheelhouseError('unavailable', "systemd's description of a unit could not be read.", {
      next: 'Check that `systemctl show` works for this user.',
      cause: error,
    });
  }
  return {
    id: data.Id,
    names: data.Names,
    description: data.Description,
    loadState: data.LoadState,
    state: data.ActiveState,
    subState: data.SubState,
    fileState: data.UnitFileState,
    canReload: data.CanReload,
    dependents: [...data.RequiredBy, ...data.BoundBy, ...data.ConsistsOf, ...data.PropagatesStopTo],
    pid: data.MainPID || null,
    startedAt: data.ExecMainStartTimestamp ?? data.InactiveExitTimestamp,
    exitedAt: data.ExecMainExitTimestamp,
    result: data.Result,
    exitStatus: data.ExecMainStatus,
    autoRestarts: data.NRestarts ?? 0,
    memoryBytes: data.MemoryCurrent,
    cpuSeconds: data.CPUUsageNSec === null ? null : Math.round(data.CPUUsageNSec / 1e6) / 1000,
  };
}

/** One error for what systemd refuses, whether it was said over D-Bus or by systemctl. */
export function systemdRefusal(said: string, unit: string): WheelhouseError {
  const details = { unit_name: unit };
  if (/access denied|permission denied|authentication (is )?required/i.test(said)) {
    return new WheelhouseError('permission_denied', `systemd refused: ${said}`, {
      next: 'The ops agent must run as root for the system manager, and as the user for a user manager.',
      details,
    });
  }
  return new WheelhouseError('failed_precondition', `systemd refused: ${said}`, {
    next: "service_get_status shows the unit's state and log.",
    details,
  });
}
