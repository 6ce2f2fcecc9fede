import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const folders = [];
process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** Removed when the benchmark ends. */
export function scratchFolder() {
  folders.push(mkdtempSync(join(tmpdir(), 'wh-bench-')));
  return folders.at(-1);
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function eventually(what, check, limitMs = 60_000) {
  for (const end = Date.now() + limitMs; Date.now() < end; await sleep(50)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

export async function endChild(child, signal = 'SIGTERM') {
  if (child.exitCode === null && child.signalCode === null && child.kill(signal)) await once(child, 'exit');
}

function procFile(path) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    // The process has ended since it was listed.
    return '';
  }
}

/** All processes of the benchmark's own pid namespace. */
export const allPids = () => readdirSync('/proc').filter((name) => /^\d+$/.test(name));

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function privateMegabytes(pids) {
  const sizes = pids.flatMap((pid) => [
    ...procFile(`${pid}/smaps_rollup`).matchAll(/^Private_(?:Clean|Dirty): +(\d+)/gm),
  ]);
  return sum(sizes.map(([, kilobytes]) => Number(kilobytes))) / 1024;
}

/** Processor time of all of a process's threads, to the nanosecond. */
export function cpuMs(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  return sum(threads.map((id) => Number(procFile(`${pid}/task/${id}/schedstat`).split(' ')[0]))) / 1e6;
}

/** Processor time of every process but the benchmark's own, with their ended children's, in steps of 10 ms. */
export function cpuOfAllMs() {
  const others = allPids().filter((pid) => Number(pid) !== process.pid);
  const ticks = others.flatMap((pid) => procFile(`${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 15));
  return sum(ticks.map(Number)) * 10;
}

/** The whole machine's busy and total time so far, in ticks. */
function machineTicks() {
  const ticks = procFile('stat').split('\n')[0].split(/ +/).slice(1, 9).map(Number);
  return { busy: sum(ticks) - ticks[3] - ticks[4], total: sum(ticks) };
}

/** Waits, for a few seconds at most, until the last contender's leftover work cannot slow the next. */
export async function calm(limitMs = 2000) {
  for (const end = Date.now() + limitMs; Date.now() < end; ) {
    const before = machineTicks();
    await sleep(100);
    const after = machineTicks();
    if (after.busy - before.busy <= 0.2 * (after.total - before.total)) return;
  }
}

export async function startXvfb() {
  const args = ['-displayfd', '3', '-screen', '0', '1280x800x24', '-nolisten', 'tcp', '-noreset'];
  const child = spawn('Xvfb', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const [number] = await once(child.stdio[3], 'data');
  return { name: `:${String(number).trim()}`, close: () => endChild(child) };
}

let nextPort = 15_900;

/** The usual way to let a person watch a peer: x11vnc on its display, behind websockify. */
export async function startVncStack(display) {
  const [vnc, web] = [nextPort++, nextPort++];
  const children = [
    spawn('x11vnc', `-display ${display} -rfbport ${vnc} -localhost -forever -shared -nopw`.split(' '), {
      stdio: 'ignore',
    }),
    spawn('websockify', [`127.0.0.1:${web}`, `127.0.0.1:${vnc}`], { stdio: 'ignore' }),
  ];
  const listens = (port) => procFile('net/tcp').includes(`:${port.toString(16).toUpperCase()} 00000000:0000 0A`);
  await eventually('x11vnc and websockify', () => listens(vnc) && listens(web));
  return {
    url: `ws://127.0.0.1:${web}`,
    close: () => Promise.all(children.map((child) => endChild(child, 'SIGKILL'))),
  };
}
