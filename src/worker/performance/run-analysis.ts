import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { WheelhouseError } from '../../base/errors.ts';
import type { Staged } from '../../protocol/commands/files.ts';
import type { WorkerHost } from '../call.ts';
import { stage, stagingFolders } from '../files/staging.ts';
import type { Analysis, Job } from './analysis/job.ts';

const HEAP_MB = 512;

const failed = () =>
  new WheelhouseError('failed_precondition', `The trace could not be analysed, or not within ${HEAP_MB} MB.`, {
    next: 'Measure fewer steps at a time, with other busy tabs closed.',
  });

/**
 * Has a process of its own read the trace. The engine takes seconds and many times the trace's size: this way the
 * worker goes on answering, and all of that memory is given back. The unmasked trace never reaches the disk.
 */
export async function runAnalysis(
  { spec }: WorkerHost,
  job: Job,
  chunks: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<Analysis & { trace: Staged }> {
  const program = fileURLToPath(new URL('analyse-trace.mjs', import.meta.url));
  const child = spawn(process.execPath, [`--max-old-space-size=${HEAP_MB}`, program], {
    // An error's text could quote the trace, so it is kept from the log.
    stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    signal,
  });
  const { stdin, stdout } = child;
  if (!stdin || !stdout) throw failed();
  async function* input() {
    yield `${JSON.stringify(job)}\n`;
    yield* chunks;
  }
  // Node throws away what an ended child has written if nobody is reading yet.
  const file = stdout.pipe(new PassThrough());
  const [staging, answer, exit, feeding] = await Promise.allSettled([
    stage(spec, file).finally(() => stdout.destroy()),
    text(child.stdio[3] as Readable),
    once(child, 'exit'),
    pipeline(input, stdin),
  ]);
  if (staging.status === 'rejected') throw staging.reason;
  const succeeded = exit.status === 'fulfilled' && exit.value[0] === 0 && feeding.status === 'fulfilled';
  if (succeeded && answer.status === 'fulfilled') return { ...JSON.parse(answer.value), trace: staging.value };
  await rm(join(stagingFolders(spec).outgoing, staging.value.stagedId), { force: true });
  signal.throwIfAborted();
  throw failed();
}
