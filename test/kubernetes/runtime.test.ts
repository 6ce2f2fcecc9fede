import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '../../src/base/installation.ts';
import { handshake, WORKER_LISTENER_PORT } from '../../src/protocol/listener.ts';
import { createCredentials } from '../../src/runtimes/kubernetes/credentials.ts';
import {
  API_URL,
  apply,
  CHART,
  CONTROL_PLANE,
  hostFolder,
  image,
  inCluster,
  kubectl,
  objects,
  provideVolumes,
  refusal,
} from '../harness/cluster.ts';
import { startHub } from '../harness/hub.ts';
import { startSite } from '../harness/site.ts';
import { runtimeContract } from '../runtimes/contract.ts';

const NAMESPACE = 'contract';
const EGRESS_PORT = 8932;
const credentials = hostFolder('cp', 'service-account');
const seccompFile = hostFolder('node1', 'var-lib/kubelet/seccomp/wheelhouse/seccomp.json');
const installSeccompProfile = () => cpSync(join(PACKAGE_ROOT, 'deploy/seccomp.json'), seccompFile);
const TOLERATION = {
  key: 'node.kubernetes.io/unreachable',
  operator: 'Exists',
  effect: 'NoExecute',
  tolerationSeconds: 60,
};

const settingsWith = (kubernetes) => ({
  runtime: 'kubernetes',
  kubernetes: {
    api_url: API_URL,
    credentials_folder: credentials,
    namespace: NAMESPACE,
    hub_address: `${CONTROL_PLANE}:${EGRESS_PORT}`,
    storage_class: NAMESPACE,
    node_selector: { 'kubernetes.io/hostname': 'node1' },
    tolerations: [TOLERATION],
    pod_annotations: { 'example.com/scrape': false },
    image,
    ...kubernetes,
  },
});

// The hubs here have just the chart's rights, in a namespace that admits only restricted pods and has a quota.
beforeAll(async () => {
  if (refusal) return;
  await kubectl('create', 'namespace', NAMESPACE);
  await kubectl('label', 'namespace', NAMESPACE, 'pod-security.kubernetes.io/enforce=restricted');
  const rights = ['--namespace', NAMESPACE, '--show-only', 'templates/rbac.yaml', '--set', 'replicas=1'];
  await apply(await inCluster(['helm', 'template', 'wheelhouse', CHART, ...rights]));
  await provideVolumes(NAMESPACE, 4);
  mkdirSync(credentials);
  writeFileSync(join(credentials, 'token'), await kubectl('create', 'token', 'wheelhouse', '--namespace', NAMESPACE));
  cpSync(hostFolder('cp', 'pki/ca.crt'), join(credentials, 'ca.crt'));
  installSeccompProfile();
  await kubectl(
    'create',
    'quota',
    'team',
    '--hard=pods=5,secrets=20,persistentvolumeclaims=5',
    '--namespace',
    NAMESPACE,
  );
  await kubectl('wait', '--for=create', '--timeout=120s', 'serviceaccount/default', '--namespace', NAMESPACE);
  await kubectl('wait', '--for=jsonpath={.status.used.pods}', '--timeout=120s', 'quota/team', '--namespace', NAMESPACE);
});

describe('the kubernetes runtime', () => {
  const differences = {
    own: {},
    other: { egress_port: 0 },
    blind: { egress_port: 0, namespace: 'kube-system' },
  };
  runtimeContract({ refusal, settingsOf: (hub) => settingsWith({ accept_open_network: true, ...differences[hub] }) });
});

describe.skipIf(refusal)('a hub that does not accept an open network', () => {
  let site;
  let hub;
  let agent;
  beforeAll(async () => {
    site = await startSite({ '/': '<h1>Inside</h1>' }, { host: CONTROL_PLANE });
    const egress = { allow: ['10.231.0.0/16', '10.232.0.0/16'] };
    hub = await startHub({ settings: { ...settingsWith({}), egress } });
    agent = await hub.connect();
  });
  afterAll(async () => {
    await hub?.close();
    await site?.close();
  });

  test('starts no browser where the NetworkPolicy is not enforced, and says why', async () => {
    const { json } = await hub.api('POST', '/api/browsers', { persistent: false });
    expect(json.message).toMatch(/does not enforce the NetworkPolicy.*kubernetes\.accept_open_network/);
    expect(await objects('pods', '--namespace', NAMESPACE)).toEqual([]);
  });

  test('starts one where the port is closed, though the seccomp profile comes late, and reports what it found', async () => {
    // The rig enforces no policy, so its control plane's own firewall stands in for one.
    const rule = ['INPUT', '--protocol', 'tcp', '--dport', String(EGRESS_PORT + 1), '--jump', 'DROP'];
    await inCluster(['iptables', '--append', ...rule]);
    onTestFinished(() => inCluster(['iptables', '--delete', ...rule]));
    rmSync(seccompFile);
    const starting = hub.api('POST', '/api/browsers', { name: 'default', persistent: true });
    const pods = async () => JSON.stringify(await objects('pods', '--namespace', NAMESPACE));
    await expect.poll(pods).toMatch(/seccomp.*CreateContainerError/);
    installSeccompProfile();
    // Any change to the pod makes the kubelet try again at once.
    await kubectl('annotate', 'pods', '--all', '--namespace', NAMESPACE, 'retry=now');
    expect((await starting).json).toMatchObject({ state: 'running' });
    expect(await agent.ok('browser_navigate', { url: site.url() })).toContain('Inside');
    const { boundaries } = (await hub.api('GET', '/api/system')).json.isolation;
    expect(boundaries).toContainEqual({
      name: 'Network',
      in_force: true,
      detail: expect.stringContaining('found it closed'),
    });
  });

  test('gives the pod its annotations and tolerations', async () => {
    const [{ metadata, spec }] = await objects('pods', '--namespace', NAMESPACE);
    expect(metadata.annotations).toMatchObject({
      'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true',
      'example.com/scrape': 'false',
    });
    expect(spec.tolerations).toContainEqual(TOLERATION);
  });

  test("keeps tokens and the credential out of the pod's spec, and both listeners accept only the current credential", async () => {
    const [pod] = await objects('pods', '--namespace', NAMESPACE);
    const [sandbox] = await hub.services.browsers.runtime.list();
    const { browserId, generation } = sandbox;
    const credentialOf = createCredentials(hub.dataDir).of;
    const [right, older] = [credentialOf(sandbox), credentialOf({ browserId, generation: generation - 1 })];
    expect(JSON.stringify(pod)).not.toContain(right);
    expect(JSON.stringify(pod.spec.containers)).not.toContain('serviceaccount');

    const atWorker = (credential) =>
      handshake(pod.status.podIP, WORKER_LISTENER_PORT, { channel: 'screen', ...sandbox }, credential);
    const atHub = (claimed, credential) =>
      handshake(CONTROL_PLANE, EGRESS_PORT, { channel: 'egress', browserId, generation: claimed }, credential);
    async function pageThrough(connecting) {
      const socket = await connecting;
      socket.write(`GET ${site.url()} HTTP/1.1\r\nconnection: close\r\n\r\n`);
      return (await socket.toArray().catch(() => [])).join('');
    }
    (await atWorker(right)).destroy();
    await expect(atWorker(older)).rejects.toThrow('handshake failed');
    expect(await pageThrough(atHub(generation, right))).toContain('Inside');
    await expect(atHub(generation, older)).rejects.toThrow('handshake failed');
    expect(await pageThrough(atHub(generation - 1, older))).toBe('');
  });

  test('lets no page reach a worker, a hub or the API server, though egress.allow covers them', async () => {
    const [pod] = await objects('pods', '--namespace', NAMESPACE);
    for (const url of [
      `http://${pod.status.podIP}:${WORKER_LISTENER_PORT}`,
      `http://${CONTROL_PLANE}:${EGRESS_PORT}`,
      API_URL,
    ]) {
      expect(await agent.fails('browser_navigate', { url }), url).toContain('egress_blocked');
    }
  });

  test("a pod's Secret is deleted with the pod", async () => {
    const secrets = () => objects('secrets', '--namespace', NAMESPACE);
    await expect.poll(secrets).toHaveLength(1);
    await agent.ok('browser_control', { action: 'stop' });
    await expect.poll(secrets).toEqual([]);
  });
});
