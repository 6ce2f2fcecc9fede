import type { WorkerMessage } from '../protocol/worker-link.ts';

type EventMessage = Extract<WorkerMessage, { type: 'event' }>;

/** Numbers events and keeps each until a hub has acknowledged it, so that a hub's restart loses none. */
export interface EventOutbox {
  add(name: string, data: unknown): void;
  acknowledge(number: number): void;
  /** Resolves once the event that was added last no longer waits. */
  lastAcknowledged(): Promise<void>;
  /** Sends what is waiting, then each new event, to `send` alone. */
  deliverTo(send: ((event: EventMessage) => void) | undefined): void;
}

// Bounds memory while no hub listens; the oldest go first.
const MAX_WAITING = 5000;

export function createEventOutbox(): EventOutbox {
  const waiting = new Map<number, EventMessage>();
  let lastNumber = 0;
  let receiver: ((event: EventMessage) => void) | undefined;
  const awaited = new Map<number, (() => void)[]>();

  function drop(number: number): void {
    waiting.delete(number);
    for (const resolve of awaited.get(number) ?? []) resolve();
    awaited.delete(number);
  }

  return {
    add(name, data) {
      lastNumber += 1;
      const event: EventMessage = { type: 'event', number: lastNumber, name, data };
      waiting.set(lastNumber, event);
      drop(lastNumber - MAX_WAITING);
      receiver?.(event);
    },
    acknowledge: drop,
    lastAcknowledged: () =>
      new Promise((resolve) => {
        if (waiting.has(lastNumber)) awaited.set(lastNumber, [...(awaited.get(lastNumber) ?? []), resolve]);
        else resolve();
      }),
    deliverTo(send) {
      receiver = send;
      for (const event of waiting.values()) send?.(event);
    },
  };
}
