import {
  authorizeScreenInput,
  awaitReleased,
  listHeldRequests,
  releaseHeldRequest,
} from '../../protocol/commands/guard.ts';
import { onAction } from '../actions/perform.ts';
import { REPLY_MS } from '../actions/settle.ts';
import { handle } from '../call.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import { READ_INTENT } from '../session/tab-command.ts';

const ANSWER_WAIT_MS = 5000;
const POLL_MS = 50;

export const guardCommands: Feature = (session) => {
  const { guard, tabs } = session;
  return [
    handle(releaseHeldRequest, async ({ id, send }) => ({ sent: await guard.requests.release(id, send) })),
    handle(listHeldRequests, async () => guard.requests.waitingIds()),

    onAction(session, awaitReleased, { use: 'read', intent: () => READ_INTENT }, async (context, { ids }) => {
      const { tab, call, signal } = context;
      const until = Math.min(Date.now() + ANSWER_WAIT_MS, call.deadline - 2 * REPLY_MS);
      context.watchPage();
      while (!ids.every(guard.requests.hasEnded) && Date.now() < until) await tab.changed.next(POLL_MS, signal);
      // Reported as a step, for `withAnswers` to join to the one that made the request. It may have come before this call.
      const { arrival } = tab.loading;
      const loaded = arrival && arrival.at >= guard.requests.heldSince(ids);
      const answer = context.steps.begin({ action: 'wait' });
      answer.options = { submit: true };
      if (loaded) answer.result = { navigated: true, status: arrival.status };
    }),

    handle(authorizeScreenInput, async ({ intent }, call) => {
      const tab = tabs.front();
      const own = guard.begin(tab, call, intent);
      await own.authorize({ ...intent, url: urlOf(tab), rawAccessTo: guard.openPages() }).finally(own.end);
      return {};
    }),
  ];
};
