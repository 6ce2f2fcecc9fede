import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import { shorten } from '../../base/text.ts';
import type { ServiceSettings } from '../../config/sections/ops.ts';
import type { UnitStatus } from '../../protocol/ops-replies.ts';
import { maskText } from '../mask-secrets.ts';
import type { RunProgram } from '../run-program.ts';

export type UnitLog = Pick<UnitStatus, 'log_lines' | 'log_note' | 'last_failure'>;
export type ReadUnitLog = (unit: string, signal: AbortSignal) => Promise<UnitLog>;

/** systemd's catalogue id of "Failed with result". The unit itself forgets a failure when it next starts. */
const UNIT_FAILED = 'MESSAGE_ID=d9b373ed55a64feb8242e02dbe79a49c';
const MAX_LINE = 500;
const MAX_LOG = 16_000;

// A value with unprintable bytes comes as an array of them.
const valueSchema = z.union([z.string(), z.array(z.number()).transform((bytes) => Buffer.from(bytes).toString())]);

const entrySchema = z.object({
  __REALTIME_TIMESTAMP: z.coerce.number().transform((microseconds) => Math.floor(microseconds / 1000)),
  // A field that an entry has several times comes as an array of values.
  MESSAGE: z.union([valueSchema, z.array(valueSchema).transform((values) => values.join(' '))]),
  UNIT_RESULT: z.string().optional(),
});

function parseEntries(stdout: string): z.output<typeof entrySchema>[] {
  return stdout.split('\n').flatMap((line) => {
    try {
      return [entrySchema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

function whyUnreadable(stderr: string): string | undefined {
  if (/insufficient permissions|not seeing messages/.test(stderr)) {
    return "The hub's user may not read the journal; add it to the group systemd-journal.";
  }
  return stderr.trim() ? `journalctl said: ${shorten(stderr.trim(), 300)}` : undefined;
}

/** A log that cannot be read is a note in the status, never a reason to give none. */
export function createUnitLog({ manager, log_lines }: ServiceSettings, run: RunProgram): ReadUnitLog {
  const [option, field] = manager === 'user' ? ['--user-unit', 'USER_UNIT'] : ['--unit', 'UNIT'];
  // Any program may log these fields, but only systemd as pid 1. A user's manager shares that user's trust.
  const fromManager = manager === 'user' ? [] : ['_PID=1'];
  const common = ['--no-pager', '--all', '--output=json', '--output-fields=MESSAGE,UNIT_RESULT'];

  return async (unit, signal) => {
    try {
      const [recent, failures] = await Promise.all([
        run('journalctl', [...common, `--lines=${log_lines}`, `${option}=${unit}`], signal),
        run('journalctl', [...common, '--lines=1', UNIT_FAILED, `${field}=${unit}`, ...fromManager], signal),
      ]);
      const lines = parseEntries(recent.stdout).map(({ __REALTIME_TIMESTAMP: at, MESSAGE }) => {
        const message = maskText(stripVTControlCharacters(MESSAGE.slice(0, 4 * MAX_LINE)));
        return `${new Date(at).toISOString()} ${shorten(message, MAX_LINE)}`;
      });
      while (JSON.stringify(lines).length > MAX_LOG) lines.shift();
      const [failure] = parseEntries(failures.stdout);
      return {
        log_lines: lines,
        log_note: lines.length === 0 ? whyUnreadable(recent.stderr) : undefined,
        last_failure: failure ? { at: failure.__REALTIME_TIMESTAMP, result: failure.UNIT_RESULT ?? 'failed' } : null,
      };
    } catch (error) {
      signal.throwIfAborted();
      return { log_lines: [], log_note: messageOf(error), last_failure: null };
    }
  };
}
