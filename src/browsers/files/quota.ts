import { WheelhouseError } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import { formatSize } from '../../protocol/file-name.ts';
import type { Bytes } from '../../store/blobs.ts';

interface Taken {
  bytes: number;
  count: number;
  /** The part of `bytes` that videos take which are not files. */
  videoBytes: number;
}

// Empty files fill no quota, and a page can download them in a loop.
const MAX_FILES_PER_BROWSER = 10_000;

const MAKE_ROOM = 'Delete files that are no longer needed, with browser_files';

/** No list of files has these videos, so whoever must make room is told of them. */
export const describeVideoBytes = (bytes: number) =>
  bytes > 0
    ? ` Videos that are not files take ${formatSize(bytes)}; a person can delete them in the browser's Videos tab.`
    : '';

export function createQuota({ file_size, files_per_browser }: Settings['limits']) {
  const arriving = new Map<string, number>();

  function check(size: number, taken: Taken): void {
    if (size > file_size) {
      throw new WheelhouseError('resource_exhausted', `A file may be at most ${formatSize(file_size)}.`, {
        next: 'An admin can raise `limits.file_size`.',
        details: { limit: 'limits.file_size', max_bytes: file_size },
      });
    }
    if (taken.bytes + size > files_per_browser) {
      const message = `This browser's files may take at most ${formatSize(files_per_browser)} together.`;
      throw new WheelhouseError('resource_exhausted', message, {
        next: `${MAKE_ROOM}, or have an admin raise \`limits.files_per_browser\`.${describeVideoBytes(taken.videoBytes)}`,
        details: { limit: 'limits.files_per_browser', max_bytes: files_per_browser },
      });
    }
    if (taken.count >= MAX_FILES_PER_BROWSER) {
      throw new WheelhouseError('resource_exhausted', `A browser holds at most ${MAX_FILES_PER_BROWSER} files.`, {
        next: `${MAKE_ROOM}.`,
      });
    }
  }

  function addArriving(browserId: string, bytes: number): number {
    const total = (arriving.get(browserId) ?? 0) + bytes;
    if (total > 0) arriving.set(browserId, total);
    else arriving.delete(browserId);
    return total;
  }

  /** Passes bytes on until they break a limit. Files that arrive side by side count together. */
  async function* meter(browserId: string, bytes: Bytes, taken: Taken): AsyncIterable<Uint8Array> {
    let size = 0;
    try {
      for await (const chunk of bytes instanceof Uint8Array ? [bytes] : bytes) {
        size += chunk.length;
        const others = addArriving(browserId, chunk.length) - size;
        check(size, { ...taken, bytes: taken.bytes + others });
        yield chunk;
      }
    } finally {
      addArriving(browserId, -size);
    }
  }

  return { check, meter };
}
