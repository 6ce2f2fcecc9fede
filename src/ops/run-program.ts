import { execFile } from 'node:child_process';
import { WheelhouseError } from '../base/errors.ts';

export interface ProgramResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** Runs one of the system's own programs, with no shell. A non-zero exit is a result, not an error. */
export type RunProgram = (program: string, args: string[], signal: AbortSignal) => Promise<ProgramResult>;

export const runProgram: RunProgram = (program, args, signal) =>
  new Promise((resolve, reject) => {
    // Their output is parsed, so it must not follow the machine's language or time zone.
    const env = { ...process.env, LC_ALL: 'C.UTF-8', TZ: 'UTC', SYSTEMD_COLORS: '0' };
    const child = execFile(program, args, { env, signal, maxBuffer: 64 * 1024 * 1024 }, (error, stdout, stderr) => {
      if (signal.aborted) return reject(signal.reason);
      const exitCode = error ? error.code : 0;
      if (typeof exitCode === 'number') return resolve({ exitCode, stdout, stderr });
      reject(
        new WheelhouseError('unavailable', `${program} could not be run (${exitCode ?? error?.signal}).`, {
          next: `Check that ${program} is installed and on the PATH.`,
          cause: error,
        }),
      );
    });
    child.stdin?.end();
  });
