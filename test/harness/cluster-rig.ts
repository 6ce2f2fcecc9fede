import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { rigRefusal } from './rigs.ts';

const run = promisify(execFile);
const script = (name) => join(PACKAGE_ROOT, 'test/rigs', name);

const PACKAGES = [
  'etcd',
  'kubernetes-server=1.34',
  'kubernetes-node=1.34',
  'kubernetes-client=1.34',
  'kubernetes-helm',
];

// The same for every run of a checkout, so that the programs are installed once and a killed run is cleared by the next.
const checkout = createHash('sha256').update(PACKAGE_ROOT).digest('hex').slice(0, 8);
const folder = process.env.RIG_DIR ?? join(tmpdir(), `wheelhouse-cluster-${checkout}`);
const installed = join(folder, 'kube/.installed');

function clusterRefusal() {
  if (!existsSync(installed) && spawnSync('micromamba', ['--version']).error) {
    return "micromamba is missing, which installs the cluster's programs";
  }
  if (spawnSync('unshare', ['--user', '--net', 'true']).status !== 0) return 'the nodes need user namespaces';
  return rigRefusal();
}

async function installPrograms() {
  if (existsSync(installed)) return;
  await run('micromamba', ['create', '-y', '-q', '-p', join(folder, 'kube'), '-c', 'conda-forge', ...PACKAGES]);
  mkdirSync(installed);
}

/**
 * For a project's global set-up: starts a real cluster, and has the tests run in its control plane's network, where
 * pods can be reached and nothing else. `archive` and `image` name a saved image to use in place of the light one.
 */
export async function provideCluster(project, { nodes, withHub = false, archive = undefined, image = undefined }) {
  const refusal = clusterRefusal();
  project.provide('cluster', { folder, refusal, image: image ?? 'wheelhouse:light' });
  if (refusal) return void console.warn(`No cluster is started, and its tests are skipped: ${refusal}.`);

  const light = join(folder, 'light.tar');
  const node = process.execPath;
  const env = { ...process.env, RIG_DIR: folder, NODES: String(nodes), IMAGES: archive ?? light };
  async function stop() {
    process.execPath = node;
    await run(script('k8s-down.sh'), [], { env });
    rmSync(light, { force: true });
  }

  mkdirSync(folder, { recursive: true, mode: 0o755 });
  await stop();
  try {
    const making = archive ?? run(script('k8s-image.sh'), [light, ...(withHub ? ['hub'] : [])], { env });
    await Promise.all([installPrograms(), making]);
    await run(script('k8s-up.sh'), [], { env });
  } catch (error) {
    await stop();
    throw error;
  }
  Object.assign(process.env, { RIG_DIR: folder, RIG_NODE: node });
  process.execPath = script('k8s-node.sh');
  return stop;
}
