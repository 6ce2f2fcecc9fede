import { buffer } from 'node:stream/consumers';
import type { Caller } from '../../accounts/caller.ts';
import type { Files } from '../../browsers/files/files.ts';
import type { Routine } from '../../protocol/routine.ts';
import { toPlaywrightTest, uploadedFiles } from './test-file.ts';

const MAX_EMBEDDED_BYTES = 1_000_000;

/** A routine's test, with the files that it uploads, as far as they are small and the caller may read them. */
export async function exportTest(routine: Routine, browserId: string | null, caller: Caller, files: Files) {
  const embedded = new Map<string, Buffer>();
  let room = MAX_EMBEDDED_BYTES;
  for (const name of uploadedFiles(routine)) {
    const stored = browserId === null ? undefined : await files.named(browserId, name);
    const file = stored && stored.size <= room && (await files.reachable(caller, stored.id).catch(() => undefined));
    if (!file) continue;
    embedded.set(name, await buffer(await files.open(file)));
    room -= file.size;
  }
  return toPlaywrightTest(routine, embedded);
}
