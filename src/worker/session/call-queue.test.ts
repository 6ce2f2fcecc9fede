import { expect, test } from 'vitest';
import { createCallQueue } from './call-queue.ts';

const never = new AbortController().signal;
const turn = () => new Promise((resolve) => setImmediate(resolve));

test('a call that leaves the queue lets no other overtake the running one', async () => {
  const queue = createCallQueue();
  const leaveFirst = await queue.enter(never);
  const cancel = new AbortController();
  const second = queue.enter(cancel.signal);
  let thirdRuns = false;
  const third = queue.enter(never).then((leave) => {
    thirdRuns = true;
    leave();
  });

  cancel.abort(new Error('cancelled'));
  await expect(second).rejects.toThrow('cancelled');
  await turn();
  expect([thirdRuns, queue.busy]).toEqual([false, true]);

  leaveFirst();
  await third;
  await turn();
  expect(queue.busy).toBe(false);
});
