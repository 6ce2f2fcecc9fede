import { Zip, ZipDeflate, ZipPassThrough } from 'fflate';
import type { Masker } from '../masking.ts';
import type { DomNode } from '../walker/dom-snapshot.ts';
import { maskEvent, maskerFor } from './recording.ts';
import type { EventRecord, Spool } from './spool.ts';

/** Of the viewer's format. A later viewer converts it. */
const FORMAT_VERSION = 10;

const countNodes = (node: DomNode): number =>
  typeof node === 'string' ? 1 : (node.slice(2) as DomNode[]).reduce((sum, child) => sum + countNodes(child), 1);

/** The page as the action met it is also the viewer's "Before". That one refers to the root of the first. */
function withBefore(event: EventRecord['event']): object[] {
  const snapshot = Object(event.snapshot);
  if (event.type !== 'frame-snapshot' || snapshot.phase !== 'action') return [event];
  return [event, { ...event, snapshot: { ...snapshot, phase: 'before', html: [[1, countNodes(snapshot.html) - 1]] } }];
}

function headerOf({ state, timeOf }: Spool) {
  return {
    version: FORMAT_VERSION,
    type: 'context-options',
    origin: 'library',
    browserName: 'chromium',
    title: 'Wheelhouse',
    platform: process.platform,
    options: {},
    sdkLanguage: 'javascript',
    wallTime: state.startedAt,
    monotonicTime: timeOf(state.startedAt),
  };
}

/**
 * The zip file that the viewer opens, a piece at a time. Everything is masked once more, since a text may have been
 * recorded before it was known for a secret.
 */
export async function* archiveOf(
  spool: Spool,
  masker: Masker,
  include: (record: EventRecord) => Promise<boolean>,
): AsyncIterable<Uint8Array> {
  const written: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    written.push(chunk);
  });
  function begin(name: string, compress: boolean) {
    const entry = compress ? new ZipDeflate(name, { level: 3 }) : new ZipPassThrough(name);
    zip.add(entry);
    return entry;
  }
  const lineOf = (event: object) => Buffer.from(`${JSON.stringify(event)}\n`);
  const wanted = new Set<string>();

  for (const name of ['trace.trace', 'trace.network']) {
    const entry = begin(name, true);
    if (name === 'trace.trace') entry.push(lineOf(headerOf(spool)));
    for await (const record of spool.read()) {
      if (!('event' in record) || (record.kind === 'request') !== (name === 'trace.network')) continue;
      if (!(await include(record))) continue;
      for (const file of record.files ?? []) wanted.add(file);
      for (const event of withBefore(maskEvent(masker, record.event, record.from))) entry.push(lineOf(event));
      yield* written.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }

  for await (const record of spool.read()) {
    if (!('file' in record) || !wanted.delete(record.file)) continue;
    const isText = 'text' in record;
    const bytes = isText
      ? Buffer.from(maskerFor(masker, record.from)(record.text))
      : Buffer.from(record.base64, 'base64');
    begin(record.file, isText).push(bytes, true);
    yield* written.splice(0);
  }
  zip.end();
  yield* written;
}
