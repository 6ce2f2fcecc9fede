import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import { HELD_REQUEST, type HumanRequestRecord } from '../../guard/request-records.ts';
import { RETRY_WINDOW_MS } from '../../guard/requests.ts';
import type { HeldRequest } from '../../protocol/held-request.ts';
import { awaitSent, noticesOf, sentReply } from '../held-requests.ts';
import { withNotice } from '../notices.ts';
import type { Registry } from '../registry.ts';
import type { Services } from '../services.ts';
import type { ToolContext, ToolResult } from '../tool.ts';
import { identityOf, type ToolCall, waitingEnds } from './call.ts';
import { hasDoneOtherWork } from './other-work.ts';

/** A tool gets this long to end by itself, before it is taken to be waiting for the held request. */
const FINISH_MS = 3000;

const REPEATED = 'This call had already been made, so it was not made again.';

export type RequestHolds = ReturnType<typeof requestHoldsOf>;

/** What the rules on requests mean for one call: it waits for the decisions on the requests that it caused. */
export function requestHoldsOf(call: ToolCall, services: Services, registry: Registry) {
  const { requests, heldRequests, settings } = services;
  const { caller, args } = call;
  const callKey = requests.keyOf(HELD_REQUEST, identityOf(call));
  const until = waitingEnds(call.clock, settings.limits);
  const cutOff = new AbortController();
  const ids: string[] = [];

  const whenSent = (id: string) => awaitSent(id, until, call.controller.signal, services);

  /** An answer can lead to another held request, so the list may grow meanwhile. */
  async function awaitAll(context: ToolContext): Promise<ToolResult & { text: string }> {
    const sent: HumanRequestRecord[] = [];
    for (;;) {
      for (const id of ids.slice(sent.length)) {
        call.facts.request_id = id;
        sent.push(await whenSent(id));
      }
      const reply = await sentReply(sent, context, args.snapshot === false ? false : undefined);
      call.facts.approved_by = sent.at(-1)?.decided_by;
      if (sent.length === ids.length) return reply;
    }
  }

  /** The requests of an earlier, identical call, unless the agent has gone on to other work. */
  async function heldEarlier(): Promise<HumanRequestRecord[]> {
    const isOpen = ({ state, decided_at }: HumanRequestRecord) =>
      state === 'pending' || (!/cancelled|expired/.test(state) && Date.now() - Number(decided_at) < RETRY_WINDOW_MS);
    const earlier = (await requests.ofCall(callKey)).filter(isOpen);
    const [last] = earlier;
    if (!last || (await hasDoneOtherWork(caller, last.id, last.created_at, services.journal, registry))) return [];
    call.browser = await services.browsers.existing(caller, last.browser_id ?? undefined, 'control');
    return [...earlier.filter((other) => other !== last && other.state === 'pending').reverse(), last];
  }

  return {
    /** Aborts if the tool is still waiting when a request of its own has been refused, or is still held too late. */
    signal: cutOff.signal,

    async add(browserId: string, request: HeldRequest): Promise<void> {
      await heldRequests.open(browserId, request, { caller, callKey });
      ids.push(request.id);
      call.onHumanRequest?.(request.id);
      const finished = pause(FINISH_MS);
      whenSent(request.id).catch((error) => finished.then(() => cutOff.abort(error)));
    },

    /** Runs the tool, unless this is a repeat of a call that has already made its request. */
    async around(context: ToolContext, runTool: () => Promise<ToolResult>): Promise<ToolResult> {
      ids.push(...(await heldEarlier()).map(({ id }) => id));
      if (ids.length > 0) {
        call.facts.replayed = true;
        return withNotice(await awaitAll(context), 'replayed', REPEATED, 'before');
      }
      const result = await runTool().catch(async (error) => {
        // What became of the request explains a failure better than the failure does.
        call.facts.request_id = ids.at(-1) ?? call.facts.request_id;
        for (const id of error instanceof WheelhouseError && error.details.request_id ? [] : ids) await whenSent(id);
        throw error;
      });
      if (ids.length === 0) return result;
      const after = await awaitAll(context).catch((error) => {
        const done = 'text' in result ? result.text : JSON.stringify(result.json);
        throw error instanceof WheelhouseError ? error.withDetails({ notices: [done, ...noticesOf(error)] }) : error;
      });
      return withNotice(result, 'after_approval', after.text, 'after');
    },
  };
}
