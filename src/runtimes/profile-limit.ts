import { formatSize } from '../protocol/file-name.ts';

/** The same under every runtime, since the worker enforces it. */
export const profileBoundary = (limitBytes: number) => ({
  name: 'Disk',
  in_force: true,
  detail: `Sites are refused more storage once a profile nears ${formatSize(limitBytes)}.`,
});
