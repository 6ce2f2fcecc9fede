import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { Mutex } from 'async-mutex';
import { WheelhouseError } from '../../base/errors.ts';
import { PACKAGE_ROOT } from '../../base/installation.ts';
import { memoryBytesOf } from '../../base/process-table.ts';
import { untilAborted } from '../../base/waiting.ts';
import { formatSize } from '../../protocol/file-name.ts';

const READER = join(PACKAGE_ROOT, 'dist/browsers/files/pdf-text-main.js');
const FAULTS_BY_EXIT_CODE: Record<string, string> = { 3: 'is protected by a password', 4: 'is damaged, or is no PDF' };
const MAX_PDF_BYTES = 100 * 1024 ** 2;
const MAX_TEXT_BYTES = 16 * 1024 ** 2;
const MAX_MEMORY_BYTES = 1024 ** 3;
const TIMEOUT_MS = 40_000;
const REMEMBERED = 4;

const FETCH_IT = 'Fetch the file itself with a `link` from browser_files.';

const tooMuch = (what: string) =>
  new WheelhouseError('resource_exhausted', `This PDF cannot be read as text: ${what}.`, { next: FETCH_IT });

function unreadable(exitCode: number | null): Error {
  const why = FAULTS_BY_EXIT_CODE[String(exitCode)];
  if (!why) return new Error(`The PDF reader ended with exit code ${exitCode}.`);
  return new WheelhouseError('failed_precondition', `This file ${why}.`, { next: FETCH_IT });
}

/**
 * A PDF is untrusted input to a large parser, so it is parsed in a separate process that holds no secrets and can be
 * killed.
 */
async function extract(pdf: Readable, signal: AbortSignal): Promise<string[]> {
  const reader = spawn(process.execPath, ['--disallow-code-generation-from-strings', READER], {
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const limits = new AbortController();
  const timer = setTimeout(() => limits.abort(tooMuch('it takes too long')), TIMEOUT_MS);
  // A heap limit would miss the buffers that a compressed stream unpacks into.
  const watchdog = setInterval(() => {
    if (memoryBytesOf(reader.pid ?? 0) > MAX_MEMORY_BYTES) limits.abort(tooMuch('it needs too much memory'));
  }, 100);
  const chunks: Buffer[] = [];
  let size = 0;
  reader.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_TEXT_BYTES) limits.abort(tooMuch(`it holds over ${formatSize(MAX_TEXT_BYTES)} of it`));
    else chunks.push(chunk);
  });
  pipeline(pdf, reader.stdin, () => {});
  try {
    const [exitCode] = await untilAborted(untilAborted(once(reader, 'close'), limits.signal), signal);
    if (exitCode !== 0) throw unreadable(exitCode);
    const lines = Buffer.concat(chunks).toString().split('\n');
    return lines.filter((line) => line.startsWith('"')).map((line) => String(JSON.parse(line)));
  } finally {
    clearTimeout(timer);
    clearInterval(watchdog);
    reader.kill('SIGKILL');
  }
}

/** Gives the text of each page. One PDF is read at a time, and the last few are remembered for paging. */
export function createPdfReader() {
  const remembered = new Map<string, string[]>();
  const mutex = new Mutex();

  return async (file: { sha256: string; size: number }, open: () => Promise<Readable>, signal: AbortSignal) => {
    if (file.size > MAX_PDF_BYTES) throw tooMuch(`it is over ${formatSize(MAX_PDF_BYTES)}`);
    const known = remembered.get(file.sha256);
    if (known) return known;
    const reading = mutex.runExclusive(async () => {
      signal.throwIfAborted();
      return extract(await open(), signal);
    });
    const pages = await untilAborted(reading, signal);
    remembered.set(file.sha256, pages);
    for (const oldest of [...remembered.keys()].slice(0, -REMEMBERED)) remembered.delete(oldest);
    return pages;
  };
}
