import { z } from 'zod';
import { duration, size, timeout, whole } from '../values.ts';

const lifetime = duration.pipe(z.number().min(1, 'Use more than 0'));
const capacity = size.pipe(z.number().min(1, 'Use more than 0: this limit cannot be switched off'));

export const limitsSection = z.strictObject({
  call_timeout: timeout.prefault('45s').describe('Any call answers within this; many clients give up at 60 s'),
  target_wait: duration.prefault('5s').describe('How long an action waits for its target'),
  decision_wait: duration.prefault('25s').describe("How long a call waits for a person's decision"),
  request_lifetime: lifetime.prefault('1h').describe('How long a request waits for a person, and an approval for use'),
  control_lapse: timeout.prefault('2m').describe('How long control outlasts its viewer'),
  calls_per_minute: whole(1, 10_000_000).prefault(6000).describe('Tool calls per account'),
  action_tokens: whole(200, 100_000).prefault(2000).describe('Page state in the reply to an action'),
  snapshot_tokens: whole(200, 100_000).prefault(6000).describe('Page state in the reply to `browser_snapshot`'),
  reply_characters: whole(1000, 10_000_000).prefault(32_000).describe('Text in any one reply'),
  screenshot_side: whole(100, 16_384).prefault(2000).describe("An inline screenshot's longer side, in pixels"),
  request_body: capacity.prefault('8MB').describe('One request, file uploads aside'),
  file_size: capacity.prefault('500MB').describe('One file'),
  files_per_browser: capacity.prefault('2GB').describe("All of one browser's files and videos"),
  downloads_per_minute: whole(1, 100_000).prefault(100).describe('Downloads that one browser may begin'),
  log_entries: whole(10, 100_000).prefault(1000).describe('Console messages, and network requests, kept per tab'),
  journal_retention: duration.prefault('90d').describe('How long journal entries are kept; 0 for ever'),
  thumbnail_interval: duration.prefault(0).describe("After a thumbnail, a browser's steps get none for this long"),
  thumbnail_retention: duration.prefault('7d').describe('How long thumbnails and videos are kept; 0 for ever'),
  step_retention: duration.prefault('1d').describe('How long steps can still be saved as a routine; 0 keeps none'),
  run_retention: duration.prefault('30d').describe("How long a routine's past runs are kept; 0 for ever"),
  file_retention: duration.prefault(0).describe("How long a browser's files are kept; 0 until it is removed"),
});
