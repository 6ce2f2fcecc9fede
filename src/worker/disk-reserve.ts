import { closeSync, constants, fstatSync, openSync, readFileSync, writeSync } from 'node:fs';
import { systemCodeOf } from '../base/errors.ts';

const MIN_BYTES = 256 * 1024;

/**
 * A preallocated file that is only overwritten in place, so it can be written when the disk is full. The text ends at
 * the first NUL.
 */
export function createDiskReserve(path: string) {
  function withFile(work: (descriptor: number, size: number) => void): void {
    const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
    try {
      work(descriptor, fstatSync(descriptor).size);
    } finally {
      closeSync(descriptor);
    }
  }

  return {
    /** Undefined if it is empty. */
    read(): string | undefined {
      try {
        const bytes = readFileSync(path);
        return bytes.toString('utf8', 0, Math.max(0, bytes.indexOf(0))) || undefined;
      } catch (error) {
        if (systemCodeOf(error) === 'ENOENT') return undefined;
        throw error;
      }
    },

    /** False if the text does not fit. */
    write(text: string): boolean {
      const bytes = Buffer.from(`${text}\0`);
      let written = false;
      withFile((descriptor, size) => {
        written = bytes.length <= size && writeSync(descriptor, bytes, 0, bytes.length, 0) === bytes.length;
      });
      return written;
    },

    /** Empties it, and makes room for a text twice as long as `length`. */
    reset(length: number): void {
      withFile((descriptor, size) => {
        writeSync(descriptor, '\0', 0);
        const missing = Math.max(MIN_BYTES, 2 * length) - size;
        if (missing > 0) writeSync(descriptor, Buffer.alloc(missing), 0, missing, size);
      });
    },
  };
}
