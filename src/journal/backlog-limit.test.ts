import { expect, test, vi } from 'vitest';
import { temporaryFolder } from '../../test/harness/temporary.ts';
import { createLogger } from '../base/logger.ts';
import { createBacklog } from './backlog.ts';

vi.mock('node:fs', async (original) => {
  const fs = await original();
  // Ten thousand waits for the disk would take most of a minute.
  return { ...fs, writeFileSync: (path, data, options) => fs.writeFileSync(path, data, { ...options, flush: false }) };
});

test('with 10,000 entries waiting, calls are refused until those are written', async () => {
  let full = Object.assign(new Error('No room'), { code: 'SQLITE_FULL' });
  const backlog = createBacklog(
    { record: async () => full && Promise.reject(full) },
    createLogger('silent'),
    temporaryFolder(),
  );
  for (let count = 0; count < 10_000; count++) {
    backlog.requireRoom();
    await backlog.record({ kind: 'call', action: 'browser_click', summary: 'waiting' });
  }
  expect(backlog.requireRoom).toThrow('no more entries');
  full = undefined;
  await backlog.close();
  expect(backlog.requireRoom).not.toThrow();
});
