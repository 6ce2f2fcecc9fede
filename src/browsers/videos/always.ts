import type { Caller } from '../../accounts/caller.ts';
import { WheelhouseError } from '../../base/errors.ts';
import type { LaunchOptions } from '../../protocol/launch.ts';

/** An agent must not get at a recorded browser's logins unrecorded, by a change of options or by a copy. */
export function requireStillRecording(caller: Caller, before: LaunchOptions, after: LaunchOptions): void {
  if (caller.kind !== 'agent' || !before.record_video || after.record_video) return;
  throw new WheelhouseError('permission_denied', 'Only a person can stop a browser from recording always.', {
    next: "Keep `record_video`, or ask its owner to change it in the browser's settings.",
  });
}
