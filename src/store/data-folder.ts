import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { messageOf, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import { statOf } from '../base/process-table.ts';
import { connectSqlite } from './sqlite.ts';

export interface RunningHub {
  pid: number;
  startTicks?: number;
  /** The hub's address, from this machine. */
  url: string;
  publicUrl: string;
  /** Lets whoever can read the data folder call the hub as an admin, until that hub exits. */
  key: string;
}

// Replicas on several machines share the folder, and a command must find the one on its own machine.
const hubFileOf = (dataDir: string, shared: boolean) => join(dataDir, shared ? `hub.${hostname()}.json` : 'hub.json');

export function makeDataFolder(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new WheelhouseError('failed_precondition', `The data folder cannot be made: ${messageOf(cause)}`, {
      next: 'Pick a folder that this user may write, with --data-dir.',
      cause,
    });
  }
}

function hubIn(file: string): RunningHub | undefined {
  try {
    // No schema: only a hub writes this file, and loading zod would slow every shell command.
    const hub: RunningHub = JSON.parse(readFileSync(file, 'utf8'));
    // A killed hub leaves the file behind, and another program may have taken its port since.
    const process = statOf(hub.pid);
    return process && process.state !== 'Z' && process.startTicks === hub.startTicks ? hub : undefined;
  } catch {
    return undefined;
  }
}

/** The hub that serves from this folder on this machine, if one does. */
export const runningHub = (dataDir: string) => hubIn(hubFileOf(dataDir, false)) ?? hubIn(hubFileOf(dataDir, true));

export interface FolderLock {
  announce(hub: Pick<RunningHub, 'url' | 'publicUrl' | 'key'>): void;
  release(): void;
}

/** Allows one hub per data folder. It uses SQLite's file lock, which the kernel releases however the process ends. */
async function takeLock(dataDir: string): Promise<() => void> {
  const lock = await connectSqlite(join(dataDir, 'hub.lock')).catch((cause) => {
    throw new WheelhouseError('failed_precondition', `The data folder ${dataDir} cannot be written.`, {
      next: 'Run Wheelhouse as the user who owns it, or pick another with --data-dir.',
      cause,
    });
  });
  try {
    lock.exec('PRAGMA busy_timeout = 0');
    lock.exec('PRAGMA journal_mode = OFF');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (cause) {
    lock.close();
    const hub = runningHub(dataDir);
    const which = hub ? ` (pid ${hub.pid}, at ${hub.url})` : '';
    throw new WheelhouseError('failed_precondition', `Another hub${which} is using the data folder ${dataDir}.`, {
      next: 'Use that one, stop it, or give this one its own folder with --data-dir.',
      cause,
    });
  }
  return () => {
    lock.exec('ROLLBACK');
    lock.close();
  };
}

/** Replicas, which keep their store in PostgreSQL, have one folder between them and pass `shared`. */
export async function lockDataFolder(dataDir: string, shared = false): Promise<FolderLock> {
  makeDataFolder(dataDir);
  const unlock = shared ? undefined : await takeLock(dataDir);
  const file = hubFileOf(dataDir, shared);
  let announced: string | undefined;
  return {
    announce(hub) {
      const { pid } = process;
      const draft = `${file}.${newId('draft')}`;
      writeFileSync(draft, JSON.stringify({ ...hub, pid, startTicks: statOf(pid)?.startTicks }), { mode: 0o600 });
      renameSync(draft, file);
      announced = hub.key;
    },
    release() {
      if (!shared || runningHub(dataDir)?.key === announced) rmSync(file, { force: true });
      unlock?.();
    },
  };
}
