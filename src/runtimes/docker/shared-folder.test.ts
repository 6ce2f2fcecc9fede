import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test/harness/temporary.ts';
import { createEngine } from '../../base/docker-engine.ts';
import { settingsSchema } from '../../config/settings.ts';
import { readEngineInfo } from './engine-info.ts';
import { describeIsolation } from './isolation.ts';
import { sharingWith } from './shared-folder.ts';

const settings = settingsSchema.parse({ docker: { sockets_folder: '/run/wheelhouse', sockets_volume: 'sockets' } });

/** The rig has one engine, so others are played here. */
async function engineOf(ApiVersion, info = {}, podmanHost = undefined) {
  const answers = {
    '/version': { Version: 'any', ApiVersion, Os: 'linux', Components: podmanHost && [{ Name: 'Podman Engine' }] },
    '/v4.0.0/libpod/info': { host: podmanHost },
    '/info': {
      NCPU: 1,
      MemoryLimit: true,
      CpuCfsQuota: true,
      PidsLimit: true,
      SecurityOptions: ['name=seccomp,profile=builtin'],
      ...info,
    },
    '/volumes/sockets': { Mountpoint: '/volumes/sockets/_data' },
  };
  const socket = join(temporaryFolder(), 'docker.sock');
  const server = createServer((request, response) => response.end(JSON.stringify(answers[request.url])));
  onTestFinished(() => void server.close());
  await once(server.listen(socket), 'listening');
  const engine = createEngine(`unix://${socket}`);
  return { engine, engineInfo: await readEngineInfo(engine) };
}

const BOUND = { Type: 'bind', Source: '/volumes/sockets/_data/br_a/boot' };
const BY_SUBPATH = { Type: 'volume', Source: 'sockets', VolumeOptions: { Subpath: 'br_a/boot', NoCopy: true } };

test.each([
  ['1.5', BOUND],
  ['1.44', BOUND],
  ['1.45', BY_SUBPATH],
  ['1.100', BY_SUBPATH],
])('with API %s, a container is never given the whole volume', async (version, expected) => {
  const { engine, engineInfo } = await engineOf(version);
  const { mount } = await sharingWith(settings, engine, engineInfo);
  expect(mount('/run/wheelhouse/br_a/boot', '/run/hub', 'read')).toEqual({
    ...expected,
    Target: '/run/hub',
    ReadOnly: true,
  });
});

test('a resource limit is not reported as enforced if the engine lacks it or does not answer', async () => {
  const lacking = (engineInfo) =>
    describeIsolation(settings, engineInfo).boundaries.flatMap(({ name, in_force }) => (in_force ? [] : name));
  const { engineInfo } = await engineOf('1.45', { MemoryLimit: false, PidsLimit: false, SecurityOptions: null });
  expect(lacking(engineInfo)).toEqual(['System calls', 'Memory', 'Processes']);
  expect(lacking((await engineOf('1.45')).engineInfo)).toEqual([]);
  // Older systemd delegates just these two to a user.
  const host = { cgroupVersion: 'v2', cgroupControllers: ['memory', 'pids'] };
  expect(lacking((await engineOf('1.41', { Rootless: true }, host)).engineInfo)).toEqual(['Processor']);
  expect(lacking(undefined)).toEqual(['Limits']);
});
