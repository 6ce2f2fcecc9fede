import { basename } from 'node:path';
import { WheelhouseError } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { RunProgram } from '../run-program.ts';
import { stateName } from './proc-source.ts';
import { MAX_COMMAND_LINE, type ProcessInfo, type ProcessSource, readUserNames } from './process-source.ts';

// Columns that both procps and BSD's ps have. A name and a command line may each hold spaces, so each ends a listing.
const COLUMNS = ['pid', 'ppid', 'uid', 'pcpu', 'rss', 'time', 'state', 'lstart', 'args'];
const ROW =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+([\d.]+)\s+(\d+)\s+([\d:.-]+)\s+(\S)\S*\s+\w+ (\w+\s+\d+ [\d:]+ \d{4})\s+(.*)$/;

/** From `[days-][hours:]minutes:seconds`. */
function toSeconds(time: string): number {
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = time.split(/[-:]/).map(Number).reverse();
  return ((days * 24 + hours) * 60 + minutes) * 60 + seconds;
}

export function createPsSource(run: RunProgram): ProcessSource {
  async function ps(selection: string[], columns: string[], signal: AbortSignal): Promise<string[]> {
    const format = columns.flatMap((column) => ['-o', `${column}=`]);
    const { exitCode, stdout, stderr } = await run('ps', ['-ww', ...selection, ...format], signal);
    // ps exits 1, silently, when no process matches.
    if (exitCode === 0 || !stderr || /out of range|too large/.test(stderr)) return stdout.split('\n');
    throw new WheelhouseError('unavailable', `Neither /proc nor ps lists processes: ${shorten(stderr.trim(), 200)}`, {
      next: 'Mount /proc, or install procps.',
    });
  }

  async function read(selection: string[], signal: AbortSignal): Promise<ProcessInfo[]> {
    const [rows, nameRows, users] = await Promise.all([
      ps(selection, COLUMNS, signal),
      ps(selection, ['pid', 'comm'], signal),
      readUserNames(),
    ]);
    const names = new Map(nameRows.map((row) => [Number.parseInt(row, 10), row.replace(/^\s*\d+\s+/, '')]));
    return rows.flatMap((row) => {
      const [, pid, ppid, uid = '', cpu, rss, time = '', state = '', started, args = ''] = ROW.exec(row) ?? [];
      const name = names.get(Number(pid));
      const startTime = Date.parse(`${started} UTC`);
      if (name === undefined || Number.isNaN(startTime)) return [];
      return {
        pid: Number(pid),
        ppid: Number(ppid),
        uid: Number(uid),
        user: users.get(Number(uid)) ?? uid,
        name: name.startsWith('/') ? basename(name) : name,
        argv: shorten(args, MAX_COMMAND_LINE).split(' '),
        state: stateName(state),
        threads: null,
        cpuTimes: { total_seconds: toSeconds(time) },
        cpuPercent: Number(cpu),
        memoryBytes: Number(rss) * 1024,
        startTime,
      };
    });
  }

  return {
    all: (signal) => read(['-A'], signal),
    one: async (pid, signal) => (await read(['-p', String(pid)], signal)).find((facts) => facts.pid === pid),
    openFiles: async () => null,
  };
}
