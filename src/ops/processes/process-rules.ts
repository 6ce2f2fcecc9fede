import { WheelhouseError } from '../../base/errors.ts';
import type { ProcessSettings } from '../../config/sections/ops.ts';
import type { Signal } from '../../protocol/ops-link.ts';
import { isListed } from '../allowlist.ts';
import type { ProcessInfo } from './process-source.ts';

export interface SignalRequest {
  pid: number;
  signal: Signal;
  /** When the caller means the process that started at this time, and no later one with its pid. */
  start_time?: number;
}

const PROTECTED_NAMES = ['sshd', 'sshd-*', 'systemd', 'systemd-*', 'dbus-daemon', 'dbus-broker*'];

// Finds other hubs and agents, whose pids are not known, whether run from a clone or installed.
const WHEELHOUSE_COMMAND = /(^|[\s/])wheelhouse(\.js)?\s(.*\s)?(serve|ops-agent)(\s|$)/;

function refusal(pid: number, why: string, next: string, details = {}): WheelhouseError {
  return new WheelhouseError('permission_denied', why, { next, details: { pid, ...details } });
}

export function processNotFound(pid: number, why = `There is no process ${pid}.`): WheelhouseError {
  return new WheelhouseError('not_found', why, { next: 'List the processes again.', details: { pid } });
}

export function isProcessAllowed(settings: ProcessSettings, { user, uid, name }: ProcessInfo): boolean {
  const { allowed_users, allowed_names } = settings;
  return isListed(allowed_users, user) || allowed_users.includes(String(uid)) || isListed(allowed_names, name);
}

/** The process, if it exists and is one of the allowed users' or names'. */
export function checkProcess(settings: ProcessSettings, pid: number, facts: ProcessInfo | undefined): ProcessInfo {
  if (!facts) throw processNotFound(pid);
  if (isProcessAllowed(settings, facts)) return facts;
  throw refusal(
    pid,
    `Process ${pid} has neither an allowed user nor an allowed name.`,
    'An admin can add one to tools.process.allowed_users or allowed_names.',
  );
}

/** The process, if it may get this signal. `ownPids` are the hub's and the agent's. */
export function checkSignal(
  settings: ProcessSettings,
  { pid, signal, start_time }: SignalRequest,
  facts: ProcessInfo | undefined,
  ownPids: readonly number[],
): ProcessInfo {
  const isVital = facts && (isListed(PROTECTED_NAMES, facts.name) || WHEELHOUSE_COMMAND.test(facts.argv.join(' ')));
  if (pid === 1 || ownPids.includes(pid) || isVital) {
    throw refusal(pid, `Process ${pid} is protected.`, 'No setting allows it; a person must do it on the machine.');
  }
  if (settings.deny_pids.includes(pid)) {
    throw refusal(pid, `Process ${pid} is in tools.process.deny_pids.`, 'An admin can take it off that list.');
  }
  if (!settings.allowed_signals.includes(signal)) {
    const next = `Allowed: ${settings.allowed_signals.join(', ') || 'none'} (tools.process.allowed_signals).`;
    throw refusal(pid, `The signal ${signal} is not allowed.`, next, { signal });
  }
  if (facts && start_time !== undefined && facts.startTime !== start_time) {
    throw processNotFound(pid, `That process is gone, and its pid ${pid} now belongs to another. No signal was sent.`);
  }
  const target = checkProcess(settings, pid, facts);
  if (target.state === 'zombie') throw processNotFound(pid, `Process ${pid} has already exited.`);
  return target;
}
