import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isDiskFull, systemCodeOf } from '../base/errors.ts';

const SPOOL_FOLDER = 'journal-backlog';
const RESERVE_BYTES = 4 * 1024 ** 2;
const BLOCK_BYTES = 4096;

/**
 * Journal entries on disk, one file each, until the store has them. Replicas share the folder, and any of them may
 * deliver any entry. A full disk is one reason why entries wait, so the folder holds a file of zeros to shrink then.
 */
export function createSpool(dataDir: string) {
  const folder = join(dataDir, SPOOL_FOLDER);
  const reserve = join(folder, 'reserve');
  const pathOf = (name: string) => join(folder, `${name}.json`);
  const reservedBytes = () => statSync(reserve, { throwIfNoEntry: false })?.size ?? 0;

  return {
    /** Throws if the disk is full and the reserve is used up. */
    add(name: string, text: string): void {
      const unfinished = join(folder, `${name}.new`);
      for (;;) {
        try {
          writeFileSync(unfinished, text, { mode: 0o600, flush: true });
          renameSync(unfinished, pathOf(name));
          return;
        } catch (error) {
          rmSync(unfinished, { force: true });
          const left = reservedBytes();
          if (left === 0 || !isDiskFull(error)) throw error;
          truncateSync(reserve, Math.max(0, left - Math.ceil(Buffer.byteLength(text) / BLOCK_BYTES) * BLOCK_BYTES));
        }
      }
    },

    /** In the order of their names. */
    names: (): string[] =>
      (existsSync(folder) ? readdirSync(folder) : [])
        .flatMap((file) => (file.endsWith('.json') ? file.slice(0, -'.json'.length) : []))
        .sort(),

    read(name: string): string | undefined {
      try {
        return readFileSync(pathOf(name), 'utf8');
      } catch (error) {
        if (systemCodeOf(error) === 'ENOENT') return undefined;
        throw error;
      }
    },

    remove: (name: string): void => rmSync(pathOf(name), { force: true }),

    /** Makes the folder and fills the reserve, as far as the disk has room. */
    prepare(): void {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const missing = RESERVE_BYTES - reservedBytes();
      try {
        if (missing > 0) writeFileSync(reserve, Buffer.alloc(missing), { flag: 'a', mode: 0o600 });
      } catch (error) {
        if (!isDiskFull(error)) throw error;
      }
    },
  };
}
