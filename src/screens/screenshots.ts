import { buffer } from 'node:stream/consumers';
import { WheelhouseError } from '../base/errors.ts';
import type { Frame } from '../base/frame.ts';
import { newId } from '../base/ids.ts';
import { decodeOwnPng } from '../base/png.ts';
import type { Blobs } from '../store/blobs.ts';

const KEPT_PER_SCREEN = 20;
const ROOT = 'screenshots';

const folderOf = (screenId: string) => `${ROOT}/${screenId.replace(':', '-')}`;

export type Screenshots = ReturnType<typeof createScreenshots>;

/** The last few screenshots of each screen, which later calls compare it with. */
export function createScreenshots(blobs: Blobs) {
  async function newestFirst(screenId: string): Promise<string[]> {
    const all = [];
    for await (const blob of blobs.list(folderOf(screenId))) all.push(blob);
    return all.sort((a, b) => b.modifiedAt - a.modifiedAt).map((blob) => blob.key);
  }

  return {
    async keep(screenId: string, png: Buffer): Promise<string> {
      const id = newId('shot');
      await blobs.put(`${folderOf(screenId)}/${id}`, png);
      for (const key of (await newestFirst(screenId)).slice(KEPT_PER_SCREEN)) await blobs.remove(key);
      return id;
    },

    /** With no id, the newest. */
    async load(screenId: string, id: string | undefined): Promise<Frame> {
      const key = (await newestFirst(screenId)).find((candidate) => !id || candidate === `${folderOf(screenId)}/${id}`);
      const blob = key === undefined ? undefined : await blobs.open(key);
      if (blob) return decodeOwnPng(await buffer(blob.stream));
      throw new WheelhouseError('not_found', `This screen has no ${id ? 'such ' : ''}screenshot to compare with.`, {
        next: `Take one with desktop_screenshot. The last ${KEPT_PER_SCREEN} are kept.`,
      });
    },

    forget: (screenId: string) => blobs.remove(folderOf(screenId)),

    async removeOlderThan(cutoff: number): Promise<void> {
      for await (const { key, modifiedAt } of blobs.list(ROOT)) if (modifiedAt < cutoff) await blobs.remove(key);
    },
  };
}
