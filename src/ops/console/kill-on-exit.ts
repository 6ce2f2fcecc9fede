import { spawn } from 'node:child_process';

/**
 * Kills a process group if this process dies first, even by SIGKILL: the kernel then closes the pipe that a small
 * watcher reads. Returns a function that stops the watcher.
 */
export function killGroupOnExit(groupId: number): () => void {
  const watcher = spawn('/bin/sh', ['-c', 'read -r _ || kill -9 "-$1"', 'watchdog', String(groupId)], {
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    // Out of reach of a signal to this process's group.
    detached: true,
  });
  // With no watcher the command still has its timeout.
  watcher.on('error', () => undefined).stdin?.on('error', () => undefined);
  return () => void watcher.stdin?.end('\n');
}
