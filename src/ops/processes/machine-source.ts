import { runProgram } from '../run-program.ts';
import { openProc } from './proc-source.ts';
import type { ProcessSource } from './process-source.ts';
import { createPsSource } from './ps-source.ts';

/** /proc, or ps where there is none. It is opened for each read, because accounts change and the clock may be set. */
export function createProcessSource(procRoot?: string): ProcessSource {
  const open = async () => (await openProc(procRoot)) ?? createPsSource(runProgram);
  return {
    all: async (signal) => (await open()).all(signal),
    one: async (pid, signal) => (await open()).one(pid, signal),
    openFiles: async (pid) => (await open()).openFiles(pid),
  };
}
