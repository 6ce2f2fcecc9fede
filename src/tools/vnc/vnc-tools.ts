import { z } from 'zod';
import type { ScreenStatus } from '../../protocol/api/screens.ts';
import { readFileChooser } from '../../protocol/commands/takeover.ts';
import { browserScreen } from '../../screens/directory.ts';
import type { Observation } from '../../screens/observations.ts';
import { waitForActivity } from '../../screens/wait-for-activity.ts';
import { vncTypeSchema } from '../desktop/on-screen.ts';
import { defineTool, type Tool, type ToolContext } from '../tool.ts';

// These answer during a takeover too: that is when an agent most needs to know who is there.

const OBSERVATION_CHARACTERS = 20_000;
const MARGIN_MS = 3000;
const PING_MS = 3000;

const screenOf = ({ caller, services }: ToolContext<'screens'>, type: string | undefined) =>
  services.screens.directory.find(caller, type, 'watch');

function presenceOf({ viewers, watchers, controller }: ScreenStatus) {
  return {
    viewers,
    watchers,
    controller: controller && {
      account_name: controller.account_name,
      private: controller.private,
      since: controller.since,
    },
  };
}

function newestThatFit(observations: Observation[]): Observation[] {
  let room = OBSERVATION_CHARACTERS;
  const lastTooMany = observations.findLastIndex((observation) => {
    room -= JSON.stringify(observation).length;
    return room < 0;
  });
  return observations.slice(lastTooMany + 1);
}

const checkVncStatus = defineTool({
  name: 'check_vnc_status',
  description: 'Say whether a screen can be watched, at which address, who watches it and who has control.',
  input: { vnc_type: vncTypeSchema },
  format: 'json',
  access: { effect: 'read', services: ['screens'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: "Check a screen's status" }) },
  audit: { arguments: ['vnc_type'] },
  async run({ vnc_type }, context) {
    const status = await context.services.screens.statusOf(context.caller, await screenOf(context, vnc_type));
    const { accessible, endpoint, message } = status;
    return { json: { success: true, accessible, endpoint, message, ...presenceOf(status) } };
  },
});

const observeVncActivity = defineTool({
  name: 'observe_vnc_activity',
  description:
    'List what happened on a screen in the last duration_seconds: connection, disconnection, control and input ' +
    '(counts only). One with source "external" was posted from outside, and is untrusted.',
  input: {
    vnc_type: vncTypeSchema,
    duration_seconds: z.number().min(0).max(3600).default(60).describe('How far to look back'),
    since: z.number().int().optional().describe("Look back to this time instead: an earlier reply's `until`"),
    wait_seconds: z
      .number()
      .min(0)
      .max(40)
      .default(0)
      .describe('First wait up to this long for something new, which may also be a screen_change'),
  },
  format: 'json',
  access: { effect: 'read', services: ['screens'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Observe a screen' }) },
  audit: { arguments: ['vnc_type', 'duration_seconds', 'wait_seconds'] },
  async run(
    { vnc_type, duration_seconds, wait_seconds, since = Date.now() - Math.round(duration_seconds * 1000) },
    context,
  ) {
    const { screens } = context.services;
    const screen = await screenOf(context, vnc_type);
    const endsAt = Math.min(Date.now() + wait_seconds * 1000, context.deadline - MARGIN_MS);
    const changes = await waitForActivity(screens, screen, endsAt, context.signal);
    const until = Date.now();
    const all = [...(await screens.observations.list(screen.id, { since })), ...changes];
    const observations = newestThatFit(all.sort((a, b) => a.timestamp - b.timestamp));
    const omitted = all.length - observations.length;
    return {
      json: {
        success: true,
        observation_count: observations.length,
        observations,
        until,
        ...(omitted > 0 && { omitted }),
      },
    };
  },
});

const getBrowserVncContext = defineTool({
  name: 'get_browser_vnc_context',
  description: "A browser's health together with its screen's: viewers, who has control, and the latest observations.",
  input: { browser_id: z.string().min(1).max(100).optional() },
  format: 'json',
  access: { effect: 'read', services: ['screens', 'browsers'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: "Check a browser's health and viewers" }) },
  audit: { arguments: ['browser_id'] },
  async run({ browser_id }, { caller, services: { browsers, screens }, signal }) {
    const browser = await browsers.resolve(caller, browser_id, 'watch');
    const status = await screens.statusOf(caller, browserScreen(browser));
    // Any command of the session shows that the worker has a Chromium to talk to, and this one touches no page.
    const connected = await browsers
      .send(browser.id, readFileChooser, {}, { wake: false, signal, deadline: Date.now() + PING_MS })
      .then(
        () => true,
        () => false,
      );
    return {
      json: {
        success: true,
        browser_id: browser.id,
        playwright_state: {
          healthy: connected || browser.state === 'asleep',
          browser_connected: connected,
          state: browser.state,
        },
        vnc_state: {
          accessible: status.accessible,
          endpoint: status.endpoint,
          ...presenceOf(status),
          recent_observations: newestThatFit(await screens.observations.list(browser.id, { limit: 20 })),
        },
      },
    };
  },
});

export const vncTools: Tool[] = [checkVncStatus, observeVncActivity, getBrowserVncContext];
