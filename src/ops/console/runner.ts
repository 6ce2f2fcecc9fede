import type { StreamName } from './output.ts';

/**
 * Runs an argument vector with stdin closed, and resolves with its exit code. When `signal` aborts, it kills the
 * command and all that the command started, and only then rejects with the signal's reason.
 */
export type Runner = (
  argv: string[],
  onOutput: (stream: StreamName, chunk: Buffer) => void,
  signal: AbortSignal,
) => Promise<number>;
