import { WheelhouseError } from '../../base/errors.ts';
import { fence } from '../../base/untrusted.ts';
import { buildRoutine } from '../../routines/build-routine.ts';
import { toPlaywrightTest } from '../../routines/playwright/test-file.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool, type ToolContext } from '../tool.ts';

const SUMMARY = 'Show the agent the steps. They are recorded until you hand the wheel back.';

/** The last step may be stored a moment after the hand-back. */
const LAST_STEP_MS = 5000;

/** A recording is an open handoff, and what people did from when that was asked for. */
function recordingKey({ caller, services }: ToolContext<'requests'>, browserId: string): string {
  return services.requests.keyOf(caller.account.id, caller.credential.id, { recording: browserId });
}

export const startRecording = defineTool({
  name: 'browser_start_recording',
  description: 'Ask a person to take the wheel and show a flow. Call browser_stop_recording when they are done.',
  input: TAB_ARGUMENTS,
  access: { effect: 'act', services: ['requests'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Ask a person to show some steps' }) },
  audit: { arguments: [] },
  async run(_, context) {
    const { caller, services } = context;
    const { id: browserId, headless } = await context.browser();
    if (headless) {
      throw new WheelhouseError('failed_precondition', 'The browser is headless: there is no screen to take.', {
        next: 'Give it one with browser_control (action "start", headless false).',
      });
    }
    const callKey = recordingKey(context, browserId);
    const wanted = { kind: 'handoff', summary: SUMMARY, private: false, browserId } as const;
    const { id } = await services.requests.open({ ...wanted, caller, callKey });
    context.note({ request_id: id });
    const url = services.requests.urlOf(id);
    return {
      text: `Ask your user to take the wheel at ${url} and to hand it back when done. Then call browser_stop_recording.`,
      data: { request_id: id, url },
    };
  },
});

export const stopRecording = defineTool({
  name: 'browser_stop_recording',
  description: 'What the person did since browser_start_recording, as a Playwright test.',
  input: TAB_ARGUMENTS,
  access: { effect: 'act', services: ['requests', 'routines'] },
  policy: { checks: 'arguments', intent: () => ({ sentence: 'Read the steps that a person showed' }) },
  audit: { arguments: [] },
  async run(_, context) {
    const { requests, routines } = context.services;
    const { id: browserId } = await context.browser();
    const [request] = await requests.ofCall(recordingKey(context, browserId));
    if (!request) {
      throw new WheelhouseError('failed_precondition', 'No recording has been started.', {
        next: 'Call browser_start_recording first.',
      });
    }
    if (request.state === 'pending') await requests.close(request, 'cancelled', { by: context.caller });
    const steps = await routines.recent.ofBrowser(browserId);
    const since = steps.filter(({ at }) => at >= request.created_at && at <= (request.decided_at ?? 0) + LAST_STEP_MS);
    const first = since.findIndex(({ actor_kind }) => actor_kind === 'person');
    const end = since.findIndex(({ actor_kind }, index) => index > first && actor_kind !== 'person');
    if (first < 0 || request.state !== 'approved') {
      return { text: 'Nothing was recorded. Steps are recorded only in a takeover that is not private.' };
    }
    const done = since.slice(first, end < 0 ? undefined : end);
    const source = toPlaywrightTest(buildRoutine({ name: 'recording', done, values: {} }, routines.recent.digestOf));
    return { text: fence(source), data: { source } };
  },
});
