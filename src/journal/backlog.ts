import { Mutex } from 'async-mutex';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { newId } from '../base/ids.ts';
import type { Logger } from '../base/logger.ts';
import { isOutage } from '../base/outage.ts';
import { maskAddressesIn } from '../protocol/mask-addresses.ts';
import type { Journal, NewEntry } from './journal.ts';
import { createSpool } from './spool.ts';

const RETRY_MS = 500;
/** How often the spool is searched for what a replica that has died left there. */
const SCAN_MS = 30_000;
/** A frozen store gives no error. An entry goes to disk after this long, well before its caller stops waiting. */
const SLOW_MS = 200;
const MAX_WAITING = 10_000;

type OnWritten = (entryId: number) => void;

export type Backlog = ReturnType<typeof createBacklog>;

/**
 * Records calls that have already run, so it must not fail. An entry that the store does not take waits on disk,
 * where this hub, the next one or a replica delivers it. Its key makes a second delivery harmless.
 */
export function createBacklog(journal: Pick<Journal, 'record'>, logger: Logger, dataDir: string) {
  const self = newId('hub');
  const spool = createSpool(dataDir);
  /** The entries' names in the spool. */
  const waiting = new Set<string>();
  /** The text of those that did not fit on the disk. */
  const inMemory = new Map<string, string>();
  const delivering = new Mutex();
  let lastNumber = 0;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  /** False if it is worth another try. */
  async function write(entry: () => NewEntry, onWritten?: OnWritten): Promise<boolean> {
    try {
      const written = await journal.record(entry());
      if (written) onWritten?.(written.id);
    } catch (error) {
      if (isOutage(toWheelhouseError(error))) return false;
      logger.error({ err: error }, 'A journal entry could not be written');
    }
    return true;
  }

  function keep(name: string, entry: NewEntry): void {
    if (waiting.has(name) || waiting.size >= 2 * MAX_WAITING) return;
    const text = JSON.stringify(maskAddressesIn(entry));
    waiting.add(name);
    try {
      spool.add(name, text);
    } catch {
      inMemory.set(name, text);
    }
  }

  async function deliver(): Promise<void> {
    for (const name of waiting) {
      // A replica may have delivered it.
      const text = inMemory.get(name) ?? spool.read(name);
      if (text !== undefined && !(await write(() => JSON.parse(text)))) return;
      waiting.delete(name);
      if (!inMemory.delete(name)) spool.remove(name);
    }
    spool.prepare();
  }

  function deliverSoon(): void {
    if (closed || retry) return;
    retry = setTimeout(async () => {
      await deliverNow();
      retry = undefined;
      if (waiting.size > 0) deliverSoon();
    }, RETRY_MS).unref();
  }

  const warn = (error: unknown) => logger.warn({ err: error }, "The journal's backlog folder cannot be used");
  const deliverNow = () => delivering.runExclusive(deliver).catch(warn);

  function scan(): void {
    try {
      for (const name of spool.names()) waiting.add(name);
      if (waiting.size > 0) deliverSoon();
      spool.prepare();
    } catch (error) {
      warn(error);
    }
  }
  scan();
  const scanning = setInterval(scan, SCAN_MS).unref();

  return {
    /** Never rejects. False if the entry has to wait, in which case `onWritten` is not called. */
    async record(given: NewEntry, onWritten?: OnWritten): Promise<boolean> {
      const eventKey = `${self}:${++lastNumber}`;
      const happened_at = Date.now();
      const name = `${happened_at}-${self}-${String(lastNumber).padStart(12, '0')}`;
      const keepIt = () => keep(name, { ...given, eventKey, details: { ...given.details, happened_at } } as NewEntry);
      const slow = setTimeout(keepIt, SLOW_MS);
      const written = await write(() => ({ ...given, eventKey }), onWritten);
      clearTimeout(slow);
      if (!written) {
        if (!retry) logger.error('The journal cannot be written; entries wait in the data folder until it can');
        keepIt();
      }
      // Delivery also clears away the copy of an entry that was only slow.
      if (waiting.size > 0) deliverSoon();
      return written;
    },

    /** Throws if another entry could not be kept, so that no call runs without a record. */
    requireRoom(): void {
      if (waiting.size < MAX_WAITING && inMemory.size === 0) return;
      throw new WheelhouseError('unavailable', 'The journal cannot be written, and no more entries can wait.', {
        next: 'Have an admin run `wheelhouse doctor`: the disk may be full.',
      });
    },

    async close(): Promise<void> {
      closed = true;
      clearInterval(scanning);
      clearTimeout(retry);
      if (waiting.size > 0) await deliverNow();
      const lost = inMemory.size;
      if (lost > 0) logger.error({ entries: lost }, 'Journal entries are lost: neither store nor disk took them');
    },
  };
}
