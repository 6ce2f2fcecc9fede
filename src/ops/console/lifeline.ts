import { spawn } from 'node:child_process';

/**
 * Kills a process group if this process dies first, even by SIGKILL: the kernel then closes the pipe that a small
 * watcher reads. Returns the way to dismiss the watcher.
 */
export function tieToThisProcess(groupId: number): () => void {
  const watcher = spawn('/bin/sh', ['-c', 'read -r _ || kill -9 "-$1"', 'lifeline', String(groupId)], {
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    // Out of reach of a signal to this process's group.
    detached: true,
  });
  // With no watcher the command still has its timeout.
  watcher.on('error', () => undefined).stdin?.on('error', () => undefined);
  return () => void watcher.stdin?.end('\n');
}
