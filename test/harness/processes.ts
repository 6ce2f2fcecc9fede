import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { temporaryFolder } from './temporary.ts';

/** Starts the name of every process from `startProcess`, and of no other: allow only this, and only they are in reach. */
export const OWN_NAME = `t${randomBytes(3).toString('hex')}`;

/** A shell under a name of its own, which runs `script` and then waits. It is killed when the running test ends. */
export async function startProcess(suffix, { script = ':', args = [], env = {} } = {}) {
  const program = join(temporaryFolder(), `${OWN_NAME}${suffix}`);
  symlinkSync('/bin/sh', program);
  const child = spawn(program, ['-c', `echo; ${script}; read _`, ...args], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child;
}

/** A zombie is dead: it only waits for a parent, and a container's pid 1 may never collect it. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The pids of the fixture's `app:hang` and its child, once both run. */
export async function hangingPids(file) {
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+ \d+$/);
  return readFileSync(file, 'utf8').split(' ').map(Number);
}
