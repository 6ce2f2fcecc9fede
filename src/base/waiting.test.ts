import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { withTimeout } from './waiting.ts';

test('a time limit on a signal fires even after a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  const limited = withTimeout(new AbortController().signal, 200);
  const fired = once(limited, 'abort');
  await setImmediate();
  runInNewContext('gc')();
  await fired;
  expect(limited.reason.name).toBe('TimeoutError');
});

test("a signal with a time limit aborts with its source's reason, whether the source aborted earlier or later", () => {
  const source = new AbortController();
  const limited = withTimeout(source.signal, 60_000);
  source.abort('enough');
  expect([limited.reason, withTimeout(source.signal, 60_000).reason]).toEqual(['enough', 'enough']);
});
