import { execFile, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { rigRefusal } from './rigs.ts';

const run = promisify(execFile);
const script = (name) => join(PACKAGE_ROOT, 'test/rigs', name);

/** Makes an image that runs a browser but no hub, in seconds, from this machine's own files. Returns its name. */
export async function importLightImage({ host }) {
  const image = 'wheelhouse:light';
  const settings = `-c 'ENV PATH=/usr/local/bin:/usr/bin' -c 'ENTRYPOINT ["tini", "--"]' -c 'USER 1000:1000'`;
  const pipeline = `"$0" | docker --host "$1" import ${settings} - ${image}`;
  await run('bash', ['-o', 'pipefail', '-c', pipeline, script('image-light.sh'), host]);
  return image;
}

/** Why this machine cannot build the full image, if it cannot. */
export function imageRefusal() {
  const hasMicromamba = spawnSync('micromamba', ['--version']).status === 0;
  return rigRefusal() ?? (hasMicromamba ? undefined : "the image's base needs micromamba, for Node 24");
}

/** Builds deploy/Dockerfile on a rig started `forBuilding`. The first time takes minutes. Returns the image's name. */
export async function buildImage({ env }) {
  await run(script('image-build.sh'), [], { env, maxBuffer: 64 * 1024 * 1024 }).catch((error) => {
    throw new Error(`The image was not built.\n${error.stdout.slice(-3000)}\n${error.stderr.slice(-3000)}`);
  });
  return 'wheelhouse:local';
}
