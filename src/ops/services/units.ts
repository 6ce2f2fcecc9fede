import { readFile } from 'node:fs/promises';
import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { ServiceSettings } from '../../config/sections/ops.ts';
import type { UnitAction } from '../../protocol/ops-link.ts';
import type { UnitStatus, UnitSummary } from '../../protocol/ops-replies.ts';
import { matchesGlob } from '../allowlist.ts';
import type { ServiceManager, Unit } from './service-manager.ts';
import type { ReadUnitLog, UnitLog } from './unit-log.ts';
import { checkLoadedUnit, checkUnitName, fullUnitName, isUnitAllowed, unitsInCgroup } from './unit-rules.ts';

interface Purpose {
  action?: UnitAction;
  /** A process whose unit is protected, besides this one's. */
  hubPid?: number;
}

const SETTLE_POLL_MS = 100;
const LOG_DELAY_MS = 2000;

async function unitsOf(pids: number[]): Promise<string[]> {
  const cgroups = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/cgroup`, 'utf8').catch(() => '')));
  return cgroups.flatMap(unitsInCgroup);
}

function summarize(unit: Unit): UnitSummary {
  return {
    unit_name: unit.id,
    description: unit.description,
    state: unit.state,
    sub_state: unit.subState,
    enabled: unit.fileState.startsWith('enabled'),
  };
}

/** The journal trails a unit that has only just failed, and would lack the very lines that say why. */
function isLogBehind({ result, exitedAt }: Unit, log: UnitLog): boolean {
  if (result === 'success' || exitedAt === null || log.log_note) return false;
  return Math.abs(Date.now() - exitedAt) < LOG_DELAY_MS && (log.last_failure?.at ?? 0) < exitedAt;
}

function checkAction(unit: Unit, action?: UnitAction): void {
  if (action !== 'reload' || (unit.canReload && unit.state === 'active')) return;
  const why = unit.canReload ? `is ${unit.state}` : 'has no way to reload';
  throw new WheelhouseError('failed_precondition', `${unit.id} ${why}.`, {
    next: `Use the action ${unit.state === 'active' ? 'restart' : 'start'}.`,
    details: { unit_name: unit.id },
  });
}

/** The allowed units, for reading. The hub and the ops agent each have one, made from their own settings. */
export function createUnits(settings: ServiceSettings, systemd: ServiceManager, readLog: ReadUnitLog) {
  async function show(name: string, signal: AbortSignal): Promise<Unit> {
    const [unit] = await systemd.show([name], signal);
    if (unit) return unit;
    throw new WheelhouseError('unavailable', `systemd returned no status for ${name}.`);
  }

  return {
    /** The unit, if every rule allows it. */
    async resolve(given: string, signal: AbortSignal, { action, hubPid = process.pid }: Purpose = {}): Promise<Unit> {
      const unit = await show(checkUnitName(settings, given), signal);
      checkLoadedUnit(unit, await unitsOf([process.pid, hubPid]), action);
      checkAction(unit, action);
      return unit;
    },

    async list({ state, pattern = '*' }: { state?: string; pattern?: string }, signal: AbortSignal) {
      if (settings.allowed_units.length === 0) return [];
      const patterns = settings.allowed_units.flatMap((allowed) => [allowed, `${allowed}.service`]);
      const names = [...new Set(await systemd.names(patterns, signal))]
        .filter((name) => isUnitAllowed(settings, name))
        .filter((name) => matchesGlob(pattern, name) || matchesGlob(fullUnitName(pattern), name));
      const own = await unitsOf([process.pid]);
      const units = (await systemd.show(names.sort(), signal)).filter((unit) => {
        try {
          checkLoadedUnit(unit, own);
          return state === undefined || unit.state === state || unit.subState === state;
        } catch {
          return false;
        }
      });
      // A unit and its alias are one unit.
      return [...new Map(units.map((unit) => [unit.id, summarize(unit)])).values()];
    },

    show,

    /**
     * A plain service counts as started the moment it is forked. So it is watched for a while, and has failed if it
     * dies meanwhile, also when systemd has already started it again.
     */
    async settle(name: string, signal: AbortSignal): Promise<{ unit: Unit; died: boolean }> {
      const until = Date.now() + settings.settle_time;
      const first = await show(name, signal);
      for (let unit = first; ; unit = await show(name, signal)) {
        const restarting = unit.subState.startsWith('auto-restart') && unit.result !== 'success';
        const died = unit.state === 'failed' || restarting || unit.autoRestarts > first.autoRestarts;
        if (died || unit.state === 'inactive' || Date.now() >= until) return { unit, died };
        await pause(SETTLE_POLL_MS, signal);
      }
    },

    async status(unit: Unit, signal: AbortSignal): Promise<UnitStatus> {
      let log = await readLog(unit.id, signal);
      while (isLogBehind(unit, log)) {
        await pause(SETTLE_POLL_MS, signal);
        log = await readLog(unit.id, signal);
      }
      const failure = { at: unit.exitedAt, result: unit.result, exit_status: unit.exitStatus ?? undefined };
      return {
        ...summarize(unit),
        unit_file_state: unit.fileState,
        pid: unit.pid,
        last_start: unit.startedAt,
        ...log,
        last_failure: unit.result === 'success' ? log.last_failure : failure,
      };
    },
  };
}
