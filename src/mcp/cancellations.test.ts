import { EventEmitter } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createCancellations } from './cancellations.ts';

function threeReplicas() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const ears = [1, 2, 3].map(() => new EventEmitter());
  return ears.map((own) => {
    const publish = (topic, message) => setTimeout(() => ears.map((ear) => ear !== own && ear.emit(topic, message)), 5);
    return createCancellations({ dialect: 'postgres', replicas: { publish, subscribe: own.on.bind(own) } });
  });
}

test.each([0, 1, 2])('a cancellation at replica %i ends a call only when no other call fits it', (receiver) => {
  const replicas = threeReplicas();
  const calls = [
    replicas[0].begin('a', 7),
    replicas[1].begin('a', 7),
    replicas[0].begin('b', 7),
    replicas[1].begin('a', 8),
  ];
  function afterCancelling() {
    replicas[receiver].cancel('a', 7);
    vi.runAllTimers();
    return calls.map(({ controller }) => controller.signal.aborted);
  }
  expect(afterCancelling()).toEqual([false, false, false, false]);
  calls[1].end();
  expect(afterCancelling()).toEqual([true, false, false, false]);
});
