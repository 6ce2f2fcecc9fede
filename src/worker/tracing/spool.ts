import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, createReadStream, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { TRACE_ENDINGS, TRACE_LIMITS, type TraceEnding } from '../../protocol/commands/tracing.ts';
import type { WorkerSpec } from '../../protocol/launch.ts';
import { STAGING_FOLDER } from '../../protocol/staging-folder.ts';

/** Left free of a file's limit, for the archive's own tables. */
const SHARE_OF_FILE_LIMIT = 0.9;
const KEPT_UNSAVED_MS = 24 * 3600_000;
const SALT = randomUUID();

/** Whose content a record is: the tab's address for policy, and those of its frames too for masking. */
export interface Source {
  url: string;
  from: string[];
  /** The origins of the frames that it may show, for policy too. */
  frames?: string[];
}

export type Content = { text: string } | { base64: string };

export interface EventRecord extends Source {
  kind: 'action' | 'dom' | 'picture' | 'request' | 'console' | 'note';
  /** In the viewer's format. */
  event: Record<string, unknown>;
  /** The stored contents that it refers to. */
  files?: string[];
}

export type FileRecord = Content & Pick<Source, 'from'> & { file: string };

const stateSchema = z.object({
  startedAt: z.number(),
  ending: z.enum(TRACE_ENDINGS).optional(),
  dropped: z.boolean().optional(),
});

export type Spool = ReturnType<typeof spoolOf>;

const folderOf = (spec: WorkerSpec) => join(spec.paths.profile, STAGING_FOLDER, 'trace');

/** A trace as it is recorded: a record a line, on disk, so that it outlasts a sleep or a crash. */
function spoolOf(spec: WorkerSpec, state: z.infer<typeof stateSchema>) {
  const path = join(folderOf(spec), 'records');
  const maxBytes = Math.min(TRACE_LIMITS.bytes, spec.limits.fileBytes * SHARE_OF_FILE_LIMIT);
  const stored = new Set<string>();
  let bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;

  function change(changes: Partial<typeof state>): void {
    Object.assign(state, changes);
    try {
      writeFileSync(join(folderOf(spec), 'state'), JSON.stringify(state));
    } catch {
      state.ending ??= 'disk';
    }
  }

  function end(ending: TraceEnding): void {
    if (!state.ending) change({ ending });
  }

  function isRecording(): boolean {
    if (Date.now() - state.startedAt > TRACE_LIMITS.minutes * 60_000) end('time');
    return !state.ending;
  }

  function append(record: EventRecord | FileRecord): void {
    if (!isRecording()) return;
    // The line break comes first, so that a line which a crash cut short spoils no other.
    const line = Buffer.from(`\n${JSON.stringify(record)}`);
    bytes += line.length;
    try {
      if (bytes > maxBytes) end('size');
      else appendFileSync(path, line);
    } catch {
      end('disk');
    }
  }

  return {
    state,
    isRecording,
    end,
    add: (record: EventRecord) => append(record),
    noteDropped: () => void (state.dropped || change({ dropped: true })),
    /** The trace's clock, in milliseconds. */
    timeOf: (at = Date.now()) => at - state.startedAt + 1,

    /** Stores a content once, and gives its name in the archive. */
    store(content: Content, { from }: Source, extension = 'dat'): string {
      // Salted, since a plain hash would let a guess at a text that is masked later be tested.
      const hash = createHash('sha1').update(`${SALT}${'text' in content ? content.text : content.base64}`);
      const file = `resources/${hash.digest('hex')}.${extension}`;
      if (!stored.has(file)) append({ file, from, ...content });
      stored.add(file);
      return file;
    },

    async *read(): AsyncIterable<EventRecord | FileRecord> {
      for await (const line of createInterface({ input: createReadStream(path) })) {
        try {
          yield JSON.parse(line);
        } catch {
          // It is the empty first line, or one that was cut short.
        }
      }
    },
  };
}

export const removeSpool = (spec: WorkerSpec) => rmSync(folderOf(spec), { recursive: true, force: true });

export function createSpool(spec: WorkerSpec): Spool {
  removeSpool(spec);
  mkdirSync(folderOf(spec), { recursive: true });
  const state = { startedAt: Date.now() };
  writeFileSync(join(folderOf(spec), 'records'), '');
  writeFileSync(join(folderOf(spec), 'state'), JSON.stringify(state));
  return spoolOf(spec, state);
}

/** The trace that was begun before a sleep or a crash, if one was. */
export function reopenSpool(spec: WorkerSpec): Spool | undefined {
  try {
    const state = stateSchema.parse(JSON.parse(readFileSync(join(folderOf(spec), 'state'), 'utf8')));
    if (Date.now() - state.startedAt < KEPT_UNSAVED_MS) return spoolOf(spec, state);
    removeSpool(spec);
    return undefined;
  } catch {
    return undefined;
  }
}
