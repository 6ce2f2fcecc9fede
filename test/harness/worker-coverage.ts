// The worker runs in a sandbox, out of reach of vitest's coverage. With WORKER_COVERAGE set to a folder, the build makes
// covered-worker.ts its entry point, tests save what it counted there, and scripts/worker-coverage.js reports on it.
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { sandboxFolder } from '../../src/runtimes/local/sandbox-folder.ts';

/** A worker that a test has put to sleep, killed or frozen adds nothing, so the figure is a lower bound. */
export async function saveWorkerCoverage(dataDir, browserId) {
  const folder = process.env.WORKER_COVERAGE;
  if (!folder) return;
  const path = join(sandboxFolder(join(dataDir, 'browsers'), browserId).sockets, 'coverage');
  const counts = await text(connect({ path, signal: AbortSignal.timeout(5000) })).catch(() => '');
  mkdirSync(folder, { recursive: true });
  if (counts) writeFileSync(join(folder, `${randomUUID()}.json`), counts);
}
