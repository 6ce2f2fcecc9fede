import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { messageOf, toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { openLineChannel } from '../base/line-channel.ts';
import { untilAborted, within } from '../base/waiting.ts';
import { fromFailure, toFailure } from '../protocol/failure.ts';
import { PAGE_STATE_ON_REQUEST } from '../protocol/intent.ts';
import {
  type HubMessage,
  hubMessageSchema,
  LINK_VERSION,
  MAX_LINK_LINE_BYTES,
  type Question,
  type WorkerMessage,
} from '../protocol/worker-link.ts';
import type { Call, WorkerHost } from './call.ts';
import type { EventOutbox } from './event-outbox.ts';
import type { CallScope } from './masking.ts';
import { siteOf } from './secrets/sites.ts';
import { MASK } from './walker/occurrences.ts';

/** Runs a command and returns its result, already masked. */
export type Dispatch = (command: string, params: unknown, call: Call) => Promise<unknown>;

type CallMessage = Extract<HubMessage, { type: 'call' }>;
type AnswerMessage = Extract<HubMessage, { type: 'answer' }>;

// After the deadline, a handler gets this long to throw its own, more specific error.
const GRACE_MS = 700;
const SEE_BROWSER_LOG = 'Try again. If it keeps failing, `wheelhouse browser logs` has the cause.';

function timedOut(): WheelhouseError {
  return new WheelhouseError('timeout', 'The browser did not finish in time (limits.call_timeout).', {
    next: 'Take a snapshot to see where the page stands before you try again.',
  });
}

function serveHub(socket: Socket, host: WorkerHost, dispatch: Dispatch, outbox: EventOutbox, onClose: () => void) {
  const calls = new Map<number, AbortController>();
  const questions = new Map<number, (answer: AnswerMessage) => void>();
  let lastQuestion = 0;

  async function ask(callId: number, question: Question, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const id = ++lastQuestion;
    const answered = new Promise<AnswerMessage>((resolve) => questions.set(id, resolve));
    channel.send({ type: 'ask', id, callId, question });
    const answer = await untilAborted(answered, signal).finally(() => questions.delete(id));
    if (answer.failure) throw fromFailure(answer.failure);
    return answer.value ?? '';
  }

  /** Sends a message that needs no answer. */
  function tell(callId: number, question: Question): void {
    channel.send({ type: 'ask', id: ++lastQuestion, callId, question });
  }

  async function run({ id, command, params, seat, tabId, timeoutMs }: CallMessage, scope: CallScope): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    const timer = setTimeout(() => controller.abort(timedOut()), timeoutMs);
    calls.set(id, controller);
    const call: Call = {
      seat,
      tabId,
      signal,
      deadline: Date.now() + timeoutMs,
      approved: false,
      async authorize(intent, readPageState) {
        // Policy must see the real address and name; the hub shows only the masked copy.
        const shown = host.masker.maskData(intent);
        const askWith = (pageState?: string) =>
          ask(id, { kind: 'authorize', intent: { ...intent, pageState }, shown }, signal);
        let verdict = await askWith(readPageState && PAGE_STATE_ON_REQUEST);
        if (verdict === 'send_page_state' && readPageState) verdict = await askWith(await readPageState());
        if (verdict === 'approved') call.approved = true;
      },
      reportHeld: async (request) => void (await ask(id, { kind: 'held', request }, signal)),
      reportSent: (requests) => tell(id, { kind: 'sent', requests }),
      async secret(use) {
        const value = await ask(id, { kind: 'secret', ...use }, signal);
        host.masker.secrets.add({ value, kind: 'stored', site: siteOf(use.origin) });
        return value;
      },
    };
    try {
      const value = await within(dispatch(command, params, call), timeoutMs + GRACE_MS, timedOut);
      // Three bytes is the most that UTF-8 spends on one UTF-16 unit, so most results need no exact count.
      const json = JSON.stringify(value ?? null);
      if (json.length * 3 > MAX_LINK_LINE_BYTES && Buffer.byteLength(json) > MAX_LINK_LINE_BYTES - 1024) {
        throw new WheelhouseError('resource_exhausted', 'The result is too large to leave the browser in one reply.', {
          next: 'Ask for less, or save it with `filename`.',
          details: { limit_bytes: MAX_LINK_LINE_BYTES },
        });
      }
      // What was masked may have been left out of the reply, as the unchanged part of a page is.
      if (scope.masked && (json.includes(MASK) || json.includes('"stagedId"'))) {
        tell(id, { kind: 'masked' });
      }
      channel.send({ type: 'result', id, value, nextRef: host.refs.next });
    } catch (thrown) {
      const error = toWheelhouseError(thrown);
      if (error.code === 'internal') {
        host.log(`${command} failed: ${thrown instanceof Error ? thrown.stack : messageOf(thrown)}`);
      }
      const { error_code, ...words } = toFailure(error);
      if (error_code === 'internal') words.next_step = SEE_BROWSER_LOG;
      const failure = { error_code, ...host.masker.maskData(words) };
      channel.send({ type: 'failure', id, failure, nextRef: host.refs.next });
    } finally {
      clearTimeout(timer);
      calls.delete(id);
    }
  }

  const channel = openLineChannel<HubMessage, WorkerMessage>(socket, {
    schema: hubMessageSchema,
    maxLineBytes: MAX_LINK_LINE_BYTES,
    onMessage(message) {
      if (message.type === 'call') void host.masker.runCall((scope) => run(message, scope));
      else if (message.type === 'cancel') calls.get(message.id)?.abort(fromFailure(message.failure));
      else if (message.type === 'answer') questions.get(message.id)?.(message);
      else outbox.acknowledge(message.number);
    },
    onClose() {
      const gone = new WheelhouseError('unavailable', 'The hub went away during the call.');
      for (const controller of calls.values()) controller.abort(gone);
      onClose();
    },
  });
  const { browserId, generation } = host.spec;
  channel.send({ type: 'hello', version: LINK_VERSION, browserId, generation });
  return channel;
}

/** Listens for hubs. Any number may connect; events go to the latest. */
export async function startLinkServer(host: WorkerHost, dispatch: Dispatch, outbox: EventOutbox): Promise<void> {
  let hubs: ReturnType<typeof serveHub>[] = [];
  const server = createServer((socket) => {
    const hub = serveHub(socket, host, dispatch, outbox, () => {
      const wasReceiver = hubs.at(-1) === hub;
      hubs = hubs.filter((other) => other !== hub);
      if (wasReceiver) outbox.deliverTo(hubs.at(-1)?.send);
    });
    hubs.push(hub);
    outbox.deliverTo(hub.send);
  });
  const path = join(host.spec.paths.sockets, 'worker.sock');
  rmSync(path, { force: true });
  // A rootless engine runs the worker as another user than the hub. The sockets' folder is what keeps others out.
  await once(server.listen({ path, writableAll: true }), 'listening');
}
