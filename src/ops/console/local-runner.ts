import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { systemCodeOf, WheelhouseError } from '../../base/errors.ts';
import type { ConsoleSettings } from '../../config/sections/ops.ts';
import { killGroupOnExit } from './kill-on-exit.ts';
import type { Runner } from './runner.ts';

/** The rest of the environment may hold the hub's secrets, and consoles have commands that print it. */
const INHERITED = /^(PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR)$/;

/** How long output may still arrive after the exit, from a background child that holds the pipes. */
const DRAIN_MS = 1000;

export function createLocalRunner(settings: ConsoleSettings): Runner {
  return ([program = '', ...args], onOutput, signal) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
      const child = spawn(program, args, {
        cwd: settings.working_directory,
        env: { ...Object.fromEntries(inherited), ...settings.environment },
        stdio: ['ignore', 'pipe', 'pipe'],
        // A group of its own, so that one kill reaches its children.
        detached: true,
      });
      if (child.pid) child.once('close', killGroupOnExit(child.pid));
      let drain: NodeJS.Timeout | undefined;

      function killGroup(): void {
        try {
          if (child.pid) process.kill(-child.pid, 'SIGKILL');
        } catch {
          // The group has just ended by itself.
        }
      }

      signal.addEventListener('abort', killGroup, { once: true });
      child.stdout.on('data', (chunk) => onOutput('stdout', chunk));
      child.stderr.on('data', (chunk) => onOutput('stderr', chunk));
      child.once('error', (error) => {
        reject(
          new WheelhouseError('unavailable', `The console ${program} could not be started (${systemCodeOf(error)}).`, {
            next: "Check the console's path, that it is executable, and its working directory.",
            cause: error,
          }),
        );
      });
      child.once('exit', () => {
        drain = setTimeout(() => {
          child.stdout.destroy();
          child.stderr.destroy();
        }, DRAIN_MS);
      });
      child.once('close', (code, killedBy) => {
        clearTimeout(drain);
        signal.removeEventListener('abort', killGroup);
        if (signal.aborted) reject(signal.reason);
        else resolve(code ?? 128 + (killedBy ? constants.signals[killedBy] : 0));
      });
    });
}
