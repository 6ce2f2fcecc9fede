import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { importLightImage } from '../harness/images.ts';
import { rigRefusal, startDockerRig } from '../harness/rigs.ts';
import { runtimeContract } from './contract.ts';

const refusal = rigRefusal();
let rig;
let image;

beforeAll(async () => {
  if (refusal) return;
  rig = await startDockerRig();
  image = await importLightImage(rig);
});
afterAll(() => rig?.stop());

describe('the docker runtime, with sockets in a named volume', () => {
  runtimeContract({
    refusal,
    async settingsOf(hub) {
      await rig.docker('volume', 'create', 'sockets');
      const sockets_folder = await rig.docker('volume', 'inspect', '--format', '{{.Mountpoint}}', 'sockets');
      const host = hub === 'blind' ? `unix://${join(rig.folder, 'no-engine.sock')}` : rig.host;
      return { runtime: 'docker', docker: { host, image, sockets_folder, sockets_volume: 'sockets' } };
    },
  });
});
