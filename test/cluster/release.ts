import { writeFileSync } from 'node:fs';
import { CHART, hostFolder, image, inCluster, kubectl, objects, provideVolumes } from '../harness/cluster.ts';

export const BROWSERS = 'browsers';
export const BROWSER_NODES = 'runs-browsers=yes';

const SERVICE_IP = '10.96.0.80';
export const SERVICE_URL = `http://${SERVICE_IP}:8931`;

const HUBS = '--selector=app.kubernetes.io/component=hub';

export const hubPods = async () => (await objects('pods', HUBS)).filter((pod) => !pod.metadata.deletionTimestamp);
export const urlOf = (pod) => `http://${pod.status.podIP}:8931`;
export const inPod = (pod, ...command) => kubectl('exec', pod.metadata.name, '--', ...command);
export const hubPid = async (pod) =>
  JSON.parse(await inPod(pod, 'cat', `/data/wheelhouse/hub.${pod.metadata.name}.json`)).pid;

/** Installs the chart: two hubs on node1, and browsers on node2, in a namespace that admits only restricted pods. */
export async function installRelease(databaseUrl, settings) {
  const values = {
    image,
    publicUrl: SERVICE_URL,
    service: { clusterIP: SERVICE_IP },
    ingress: { enabled: true, host: 'wheelhouse.test', tlsSecret: 'certificate' },
    database: { url: databaseUrl },
    data: { storageClass: 'data' },
    hub: { nodeSelector: { 'kubernetes.io/hostname': 'node1' }, resources: { requests: { cpu: '50m' } } },
    browsers: { namespace: BROWSERS, acceptOpenNetwork: true },
    settings: { ...settings, kubernetes: { storage_class: 'profiles', node_selector: { 'runs-browsers': 'yes' } } },
  };
  const file = hostFolder('cp', 'values.json');
  writeFileSync(file, JSON.stringify(values));
  await kubectl('create', 'namespace', BROWSERS);
  await kubectl('label', 'namespace', BROWSERS, 'pod-security.kubernetes.io/enforce=restricted');
  await kubectl('label', 'node', 'node2', BROWSER_NODES);
  await provideVolumes('data', 1, 'ReadWriteMany');
  await provideVolumes('profiles', 4);

  async function upgrade(...flags) {
    const waiting = ['--wait', '--timeout=240s'];
    await inCluster([
      'helm',
      'upgrade',
      '--install',
      'wheelhouse',
      CHART,
      '--values',
      file,
      ...waiting,
      ...flags,
    ]).catch(async (error) => {
      const log = await kubectl('logs', HUBS, '--tail=20').catch(String);
      throw new Error(`${error.message}\n${await kubectl('get', 'pods')}\n${log}`);
    });
  }
  await upgrade();
  return { upgrade };
}
