import { execFile } from 'node:child_process';
import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inject } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';

export const CHART = join(PACKAGE_ROOT, 'deploy/helm/wheelhouse');

/** Where pods reach what a test serves. */
export const CONTROL_PLANE = '10.231.0.1';
export const API_URL = `https://${CONTROL_PLANE}:23443`;

const { folder } = inject('cluster');
export const { refusal, image } = inject('cluster');
export const hostFolder = (host, ...path) => join(folder, 'hosts', host, ...path);

const script = (name) => join(PACKAGE_ROOT, 'test/rigs', name);

async function output(program, args, input = '') {
  const running = promisify(execFile)(program, args, { env: { ...process.env, RIG_DIR: folder }, maxBuffer: 2 ** 28 });
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout.trim();
}

/** Runs a program in the control plane's network, as the cluster's admin. */
export const inCluster = (args, input = '') => output(script('k8s-run.sh'), args, input);
export const kubectl = (...args) => inCluster(['kubectl', ...args]);
export const objects = async (...args) => JSON.parse(await kubectl('get', ...args, '--output=json')).items;
export const apply = (manifests) => inCluster(['kubectl', 'apply', '--filename=-'], manifests);

/** Ends a node and all that runs on it at a stroke, as a power cut does. */
export const loseNode = (name) => output('bash', ['-c', '. "$0"; host_down "$1"', script('lib.sh'), name]);

/** The rig has no provisioner. These are folders that every node sees, as it would a network volume. */
export function provideVolumes(storageClassName, count, accessMode = 'ReadWriteOnce') {
  const items = Array.from({ length: count }, (_, index) => {
    const name = `${storageClassName}-${index}`;
    const path = hostFolder('cp', 'volumes', name);
    mkdirSync(path, { recursive: true });
    chmodSync(path, 0o777);
    const spec = { storageClassName, accessModes: [accessMode], capacity: { storage: '100Gi' }, hostPath: { path } };
    return { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec };
  });
  return apply(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
}
