import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder, temporaryStore } from '../../../test/harness/temporary.ts';
import { listen } from '../../../test/harness/upstream-proxies.ts';
import { settingsSchema } from '../../config/settings.ts';
import { createBlobs } from '../../store/blobs.ts';
import { createFileStore } from './file-store.ts';
import { createStagingClient } from './staging-client.ts';

/** Saves a file from a sandbox that gives `answer`. */
async function saveFrom(answer, signal = undefined) {
  const sandbox = await listen(createServer((socket) => socket.once('data', () => answer(socket))));
  onTestFinished(sandbox.close);
  const blobs = createBlobs({ data_dir: temporaryFolder() });
  const settings = settingsSchema.parse({ limits: { file_size: '1KB' } });
  const files = createFileStore({ store: await temporaryStore(), blobs, settings, dropStaged: async () => {} });
  const staging = createStagingClient({ dial: async () => connect(sandbox.port, '127.0.0.1') });
  const keep = (bytes, expectedSize) =>
    files.save({ browserId: 'br_1', name: 'a', source: 'saved', bytes, expectedSize });
  const error = await staging.fetch('br_1', 'id', keep, signal).catch((thrown) => thrown);
  return { code: error.code, count: (await files.usage('br_1')).count };
}

test.each([
  ['no size and too many bytes', `HTTP/1.1 200 OK\r\n\r\n${'x'.repeat(5000)}`, 'resource_exhausted'],
  ['a huge size', 'HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n', 'resource_exhausted'],
  ['fewer bytes than it said', 'HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nx', 'unavailable'],
  ['no HTTP', 'nonsense', 'unavailable'],
  ['a change of protocol', 'HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: x\r\n\r\n', 'unavailable'],
])('a sandbox that answers with %s stores nothing', async (_, answer, code) => {
  expect(await saveFrom((socket) => socket.end(answer))).toEqual({ code, count: 0 });
});

test('a transfer from a stalled sandbox ends when the call is aborted', async () => {
  const call = new AbortController();
  const stall = (socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nx', () => call.abort());
  expect(await saveFrom(stall, call.signal)).toEqual({ code: 'unavailable', count: 0 });
});
