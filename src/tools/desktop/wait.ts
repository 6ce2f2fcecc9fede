import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import type { Frame } from '../../base/frame.ts';
import { shorten } from '../../base/text.ts';
import { pause } from '../../base/waiting.ts';
import { changesBetween, isRealChange } from '../../screens/pictures/changes.ts';
import { findText, readFrame, textOf } from '../../screens/pictures/reading.ts';
import type { Box } from '../../screens/rfb/wire.ts';
import { defineTool } from '../tool.ts';
import { cropTo, onScreen, regionSchema, SCREEN_SERVICES, toScreenBox, vncTypeSchema } from './on-screen.ts';
import { screenshotIdSchema, withScreenPosition } from './screenshot-find-diff.ts';

const POLL_MS = 50;
/** Left of the call's time for a last reading and the reply. */
const MARGIN_MS = 5000;

/** Polled with the latest frame, changed or not. `check` gives facts for the reply once the wait is over. */
interface Condition {
  check(frame: Frame): Promise<object | undefined>;
  timeoutError(): WheelhouseError;
}

function timedOut(message: string, details?: Record<string, unknown>): WheelhouseError {
  return new WheelhouseError('timeout', message, { next: 'Look with desktop_screenshot, or wait again.', details });
}

function textCondition(text: string, wanted: boolean, region: Box | undefined, signal: AbortSignal): Condition {
  let read: Frame | undefined;
  let seen = '';
  return {
    async check(frame) {
      if (frame === read) return undefined;
      read = frame;
      const { lines } = await readFrame(frame, signal);
      const matches = findText(lines, text).slice(0, 20);
      seen = shorten(lines.map(textOf).join('\n'), 2000);
      if (!wanted) return matches.length === 0 ? {} : undefined;
      return matches.length > 0 ? { matches: matches.map((match) => withScreenPosition(match, region)) } : undefined;
    },
    timeoutError: () =>
      timedOut(`That text ${wanted ? 'did not appear on' : 'is still on'} the screen.`, { screen_text: seen }),
  };
}

function changeCondition(before: Frame, region: Box | undefined): Condition {
  let compared = before;
  return {
    async check(frame) {
      if (frame === compared) return undefined;
      compared = frame;
      const changes = changesBetween(before, frame);
      return isRealChange(changes)
        ? { regions: changes.regions.slice(0, 20).map((box) => toScreenBox(box, region)) }
        : undefined;
    },
    timeoutError: () => timedOut('The screen did not change.'),
  };
}

function stillCondition(first: Frame, stillMs: number): Condition {
  let settled = { frame: first, at: Date.now() };
  return {
    async check(frame) {
      if (frame !== settled.frame && isRealChange(changesBetween(settled.frame, frame)))
        settled = { frame, at: Date.now() };
      return Date.now() - settled.at >= stillMs ? {} : undefined;
    },
    timeoutError: () => timedOut('The screen did not stop changing.'),
  };
}

export const desktopWait = defineTool({
  name: 'desktop_wait',
  description:
    "Wait until text is on the screen or gone, until the screen changes, or until it is still. A caret's blink is no change.",
  input: {
    vnc_type: vncTypeSchema,
    until: z
      .enum(['text', 'text_gone', 'change', 'still'])
      .optional()
      .describe('By default "text" with text, else "change"'),
    text: z.string().trim().min(1).max(200).optional(),
    screenshot_id: screenshotIdSchema.describe('For "change": since this screenshot, and not since now'),
    still_seconds: z.number().min(0.1).max(30).default(0.5),
    timeout_seconds: z.number().min(0).max(40).default(10),
    region: regionSchema,
  },
  format: 'json',
  access: { effect: 'read', services: SCREEN_SERVICES },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Wait for the screen' }) },
  audit: { arguments: ['vnc_type', 'until', 'timeout_seconds', 'region'] },
  async run({ vnc_type, text, screenshot_id, still_seconds, timeout_seconds, region, ...rest }, context) {
    const until = rest.until ?? (text ? 'text' : 'change');
    if (until.startsWith('text') !== (text !== undefined)) {
      throw new WheelhouseError('invalid_argument', `Waiting until "${until}" ${text ? 'takes no' : 'needs'} text.`, {
        next: 'Pass text with "text" and "text_gone", and only with them.',
      });
    }
    return onScreen(context, vnc_type, 'read', async ({ client, screen, signal }) => {
      const startedAt = Date.now();
      const endsAt = Math.min(startedAt + timeout_seconds * 1000, context.deadline - MARGIN_MS);
      const latest = await client.follow();
      let whole = latest();
      let part = cropTo(whole, region);
      const { screenshots } = context.services.screens;
      const before = screenshot_id ? cropTo(await screenshots.load(screen.id, screenshot_id), region) : part;
      const otherwise =
        until === 'still' ? stillCondition(part, still_seconds * 1000) : changeCondition(before, region);
      const condition = text ? textCondition(text, until === 'text', region, signal) : otherwise;
      for (;;) {
        // Decided before the check, so that a frame that arrives during slow OCR is still checked.
        const isLastCheck = Date.now() >= endsAt;
        if (latest() !== whole) {
          whole = latest();
          const next = cropTo(whole, region);
          if (!next.pixels.equals(part.pixels)) part = next;
        }
        const facts = await condition.check(part);
        if (facts) return { json: { success: true, until, waited_ms: Date.now() - startedAt, ...facts } };
        if (isLastCheck) throw condition.timeoutError();
        await pause(POLL_MS, signal);
      }
    });
  },
});
