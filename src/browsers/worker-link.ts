import type { Duplex } from 'node:stream';
import { Mutex } from 'async-mutex';
import type { z } from 'zod';
import { toWheelhouseError, WheelhouseError } from '../base/errors.ts';
import { openLineChannel } from '../base/line-channel.ts';
import { isOutage } from '../base/outage.ts';
import { backoffMs, within } from '../base/waiting.ts';
import type { Command } from '../protocol/command.ts';
import { fromFailure, toFailure } from '../protocol/failure.ts';
import {
  type HubMessage,
  MAX_LINK_LINE_BYTES,
  type WorkerMessage,
  workerMessageSchema,
} from '../protocol/worker-link.ts';
import type { SendOptions } from './browser.ts';

type Message<Type extends WorkerMessage['type']> = Extract<WorkerMessage, { type: Type }>;

export interface WorkerLink {
  hello: Message<'hello'>;
  call<Params extends z.ZodType, Result extends z.ZodType>(
    command: Command<Params, Result>,
    params: z.input<Params>,
    options: Omit<SendOptions, 'wake'> & { deadline: number },
  ): Promise<z.output<Result>>;
  close(): void;
}

interface LinkHooks {
  /** Called one at a time, in order, and later again after an outage. The event is acknowledged when this resolves. */
  onEvent(event: Message<'event'>, hello: Message<'hello'>): Promise<void>;
  /** Must have stored the number before a reply that holds lower refs goes on to an agent. */
  reserveRefs(nextRef: number): Promise<void>;
  /** The worker or the connection ended; not called after `close`. */
  onLost(fault: Error | undefined): void;
}

interface Pending {
  settle(reply: Message<'result' | 'failure'> | WheelhouseError): void;
  answer: SendOptions['answer'];
  questionsLeft: number;
}

const HELLO_TIMEOUT_MS = 15_000;
// The worker's deadline is this much earlier than the hub's, because its timeout error has more detail.
const WORKER_MARGIN_MS = 1000;
// Limits on what a compromised worker can make the hub do.
const MAX_QUESTIONS_PER_CALL = 2000;
const MAX_UNHANDLED_EVENTS = 10_000;
// About a minute's worth.
const MAX_TRIES_PER_EVENT = 10;

const cutOff = () =>
  new WheelhouseError('outcome_unknown', 'The browser went away during the call, so it may or may not have acted.', {
    next: 'It starts again with its tabs and logins. Take a snapshot to see where things stand.',
  });

const unanswered = () =>
  new WheelhouseError(
    'timeout',
    'The browser did not answer in time (limits.call_timeout), so it may or may not have acted.',
    {
      next: 'If it is frozen, it is restarted shortly. Take a snapshot to see where things stand.',
    },
  );

/** The hub's end of the connection to a worker. Resolves once the worker has greeted. */
export function openWorkerLink(stream: Duplex, hooks: LinkHooks): Promise<WorkerLink> {
  const pending = new Map<number, Pending>();
  let lastId = 0;
  let hello: Message<'hello'> | undefined;
  let closedByHub = false;
  const events = new Mutex();
  let unhandledEvents = 0;

  async function answer({ id, callId, question }: Message<'ask'>): Promise<void> {
    const call = pending.get(callId);
    try {
      if (!call || call.questionsLeft-- <= 0) throw new WheelhouseError('unavailable', 'That call has ended.');
      if (!call.answer && question.kind === 'secret')
        throw new WheelhouseError('not_found', 'This call has no secrets.');
      channel.send({ type: 'answer', id, value: await call.answer?.(question) });
    } catch (error) {
      channel.send({ type: 'answer', id, failure: toFailure(toWheelhouseError(error)) });
    }
  }

  function queueEvent(event: Message<'event'>, greeting: Message<'hello'>, tries = 1): void {
    if (++unhandledEvents > MAX_UNHANDLED_EVENTS) return void stream.destroy(new Error('The worker floods the hub.'));
    events
      .runExclusive(async () => {
        if (stream.destroyed) return;
        await hooks.onEvent(event, greeting);
        channel.send({ type: 'ack', number: event.number });
      })
      .catch((error) => {
        // Left unacknowledged, it comes again on the next connection, but that may be days away.
        if (tries >= MAX_TRIES_PER_EVENT || !isOutage(toWheelhouseError(error))) return;
        setTimeout(() => queueEvent(event, greeting, tries + 1), backoffMs(tries, 500, 10_000)).unref();
      })
      .finally(() => void --unhandledEvents);
  }

  const call: WorkerLink['call'] = async (command, params, { seat = '', tabId, signal, deadline, answer }) => {
    signal?.throwIfAborted();
    if (stream.destroyed)
      throw new WheelhouseError('unavailable', 'The browser has just stopped.', { next: 'Try again.' });
    const id = ++lastId;
    const leftMs = deadline - Date.now();
    const cancel = () => {
      const reason = toWheelhouseError(signal?.aborted ? signal.reason : unanswered());
      channel.send({ type: 'cancel', id, failure: toFailure(reason) });
      pending.get(id)?.settle(reason);
    };
    const timer = setTimeout(cancel, leftMs);
    signal?.addEventListener('abort', cancel, { once: true });
    const reply = await new Promise<Parameters<Pending['settle']>[0]>((settle) => {
      pending.set(id, { settle, answer, questionsLeft: MAX_QUESTIONS_PER_CALL });
      const timeoutMs = Math.max(leftMs - WORKER_MARGIN_MS, leftMs / 2);
      channel.send({ type: 'call', id, command: command.name, params, seat, tabId, timeoutMs });
    });
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
    pending.delete(id);

    if (reply instanceof WheelhouseError) throw reply;
    await hooks.reserveRefs(reply.nextRef);
    if (reply.type === 'failure') throw fromFailure(reply.failure);
    return command.result.parse(reply.value);
  };

  let greet: (link: WorkerLink) => void;
  let refuse: (error: Error) => void;
  const greeted = new Promise<WorkerLink>((resolve, reject) => {
    greet = resolve;
    refuse = reject;
  });

  const channel = openLineChannel<WorkerMessage, HubMessage>(stream, {
    schema: workerMessageSchema,
    maxLineBytes: MAX_LINK_LINE_BYTES,
    onMessage(message) {
      if (message.type === 'hello') {
        hello ??= message;
        greet({ hello, call, close });
      } else if (!hello) stream.destroy(new Error('The worker did not greet.'));
      else if (message.type === 'ask') void answer(message);
      else if (message.type === 'event') queueEvent(message, hello);
      else pending.get(message.id)?.settle(message);
    },
    onClose(fault) {
      refuse(fault ?? new Error('The worker closed the connection.'));
      for (const { settle } of pending.values()) settle(cutOff());
      if (hello && !closedByHub) hooks.onLost(fault);
    },
  });

  function close(): void {
    closedByHub = true;
    channel.close();
  }

  return within(greeted, HELLO_TIMEOUT_MS, () => {
    close();
    return new Error('The worker did not greet in time.');
  });
}
