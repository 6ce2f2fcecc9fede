import { appendFile, mkdir, open, stat, truncate, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

const MAX_BYTES = 2 * 1024 * 1024;
const KEPT_BYTES = 512 * 1024;
const KEPT_LINES = 2000;

async function readEnd(path: string): Promise<string> {
  const file = await open(path).catch(() => undefined);
  if (!file) return '';
  try {
    const { size } = await file.stat();
    const start = Math.max(0, size - KEPT_BYTES);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size - start), 0, size - start, start);
    const text = buffer.toString('utf8', 0, bytesRead);
    return start === 0 ? text : text.slice(text.indexOf('\n') + 1);
  } finally {
    await file.close();
  }
}

export async function lastLines(path: string, count: number): Promise<string[]> {
  return (await readEnd(path)).split('\n').filter(Boolean).slice(-count);
}

/** Cuts a long log in place, since its sandbox holds it open for appending. */
export async function trimLog(path: string): Promise<void> {
  const { size = 0 } = (await stat(path).catch(() => undefined)) ?? {};
  if (size <= MAX_BYTES) return;
  const end = await readEnd(path);
  await truncate(path);
  await writeFile(path, end, { flag: 'a' });
}

/** An engine or a cluster drops a container's log with the container, which is just when it is wanted. */
export async function keepLog(path: string, output: (lines: number) => Promise<string>): Promise<void> {
  try {
    const text = await output(KEPT_LINES);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await appendFile(path, text, { mode: 0o600 });
    await trimLog(path);
  } catch {
    // A full disk must not keep a browser running.
  }
}
