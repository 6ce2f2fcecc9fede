import { execFileSync } from 'node:child_process';

/** Sandboxes and subprocesses run what is in dist/, so it must match the source under test. */
export default function buildFirst() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
}
