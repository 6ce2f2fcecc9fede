import { join } from 'node:path';
import dbus from 'dbus-native';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { connectToSystemd } from './dbus-manager.ts';

const { signal } = new AbortController();
const JOB = '/org/freedesktop/systemd1/job/7';
const SYSTEMD_NAME = ':1.1';

/** A bus on which `methods` stand for systemd. Each gets the ways to answer; what is not named gets an empty reply. */
async function connectToFake(methods) {
  const socket = join(temporaryFolder(), 'bus');
  const server = dbus.createServer((connection) => {
    let serial = 1;
    const send = (message) => connection.message({ serial: serial++, ...message });
    connection.on('error', () => {});
    connection.on('message', ({ member, serial: replySerial }) => {
      const peer = {
        reply: (signature, ...body) => send({ type: 2, replySerial, ...(signature && { signature, body }) }),
        refuse: (errorName, text) => send({ type: 3, replySerial, errorName, signature: 's', body: [text] }),
        endJob: (job, result, sender = SYSTEMD_NAME) =>
          send({
            type: 4,
            sender,
            path: '/org/freedesktop/systemd1',
            interface: 'org.freedesktop.systemd1.Manager',
            member: 'JobRemoved',
            signature: 'uoss',
            body: [1, job, 'a.service', result],
          }),
        hangUp: () => connection.stream.destroy(),
      };
      if (methods[member]) methods[member](peer);
      else if (member === 'GetNameOwner') peer.reply('s', SYSTEMD_NAME);
      else peer.reply();
    });
  });
  await new Promise((resolve) => server.listen(socket, resolve));
  vi.stubEnv('DBUS_SYSTEM_BUS_ADDRESS', `unix:path=${socket}`);
  const systemd = await connectToSystemd('system');
  onTestFinished(() => {
    systemd?.close();
    server.server.close();
    vi.unstubAllEnvs();
  });
  return systemd;
}

test.each([
  ['has no systemd', { GetNameOwner: (peer) => peer.refuse('org.freedesktop.DBus.Error.NameHasNoOwner', 'No') }],
  ['refuses the greeting', { Hello: (peer) => peer.refuse('org.freedesktop.DBus.Error.LimitsExceeded', 'No') }],
  ['hangs up', { Hello: (peer) => peer.hangUp() }],
])('falls back to systemctl when the bus %s', async (_, methods) => {
  expect(await connectToFake(methods)).toBeUndefined();
});

test('waits for the right JobRemoved signal, also when it comes before the reply', async () => {
  const systemd = await connectToFake({
    StartUnit(peer) {
      peer.endJob(JOB, 'done');
      peer.reply('o', JOB);
    },
    StopUnit(peer) {
      peer.reply('o', `${JOB}1`);
      peer.endJob(`${JOB}2`, 'done');
      peer.endJob(`${JOB}1`, 'canceled');
    },
  });
  expect(await systemd.runJob('a.service', 'start', signal)).toBe(true);
  expect(await systemd.runJob('a.service', 'stop', signal)).toBe(false);
});

test('a skipped job counts as a success, and a signal from another client does not end a job', async () => {
  const systemd = await connectToFake({
    StartUnit(peer) {
      peer.endJob(JOB, 'skipped');
      peer.endJob(JOB, 'failed', ':1.99');
      peer.reply('o', JOB);
    },
  });
  expect(await systemd.runJob('a.service', 'start', signal)).toBe(true);
});

test('losing the bus gives outcome_unknown for a change, and unavailable for a read', async () => {
  const systemd = await connectToFake({ StartUnit: (peer) => peer.hangUp() });
  await expect(systemd.runJob('a.service', 'start', signal)).rejects.toMatchObject({ code: 'outcome_unknown' });
  await expect(systemd.show(['a.service'], signal)).rejects.toMatchObject({ code: 'unavailable' });
});

test('an error from systemd is a refusal, and NoReply from the bus leaves the outcome unknown', async () => {
  const systemd = await connectToFake({
    EnableUnitFiles: (peer) => peer.refuse('org.freedesktop.DBus.Error.AccessDenied', 'Access denied'),
    RestartUnit: (peer) => peer.refuse('org.freedesktop.DBus.Error.NoReply', 'Message recipient disconnected'),
  });
  await expect(systemd.setEnabled('a.service', true, signal)).rejects.toMatchObject({ code: 'permission_denied' });
  await expect(systemd.runJob('a.service', 'restart', signal)).rejects.toMatchObject({ code: 'outcome_unknown' });
});
