import { posix } from 'node:path';
import { newId } from '../../base/ids.ts';
import type { Settings } from '../../config/settings.ts';
import type { ClusterSpec } from '../../protocol/cluster-spec.ts';
import { WORKER_LISTENER_PORT } from '../../protocol/listener.ts';
import { chromiumPolicy, POLICY_FOLDERS } from '../chromium-policy.ts';
import { IN_IMAGE, workerSpecInImage } from '../image.ts';
import type { SandboxSpec } from '../runtime.ts';
import { workerEnvironment } from '../worker-environment.ts';

export type KubernetesSettings = Pick<Settings, 'kubernetes' | 'browser' | 'isolation' | 'data_dir' | 'port'>;

export const LABELS = { hub: 'wheelhouse.hub', browser: 'wheelhouse.browser', generation: 'wheelhouse.generation' };

const UID = 1000;
const SECRET_ANNOTATION = 'wheelhouse.secret';

export const CREDENTIAL_FILE = '/run/credential/key';

/**
 * The name of a browser's pod and volume claim. It omits the generation and the hub's id, so the API server itself refuses a second
 * pod on a profile, and a restored hub finds its profiles.
 */
export const resourceName = (browserId: string) => `wheelhouse-${browserId.replaceAll('_', '-')}`;

const labelsOf = ({ kubernetes }: KubernetesSettings, browserId: string) => ({
  'app.kubernetes.io/name': 'wheelhouse',
  'app.kubernetes.io/component': 'browser',
  'app.kubernetes.io/instance': kubernetes.instance,
  [LABELS.browser]: browserId,
});

export function profileClaim(settings: KubernetesSettings, browserId: string) {
  const { storage_class, profile_size } = settings.kubernetes;
  return {
    metadata: { name: resourceName(browserId), labels: labelsOf(settings, browserId) },
    spec: {
      accessModes: ['ReadWriteOnce'],
      storageClassName: storage_class,
      resources: { requests: { storage: String(profile_size) } },
    },
  };
}

export interface CreatedPod {
  metadata: { name: string; uid: string; labels: Record<string, string>; annotations: Record<string, string> };
}

/**
 * A Secret, because many can read a pod's spec. The pod owns it, so the cluster deletes the two together, and the hub
 * needs no right to read or delete Secrets.
 */
export function credentialSecret({ metadata: { name, uid, labels, annotations } }: CreatedPod, credential: string) {
  return {
    metadata: {
      name: annotations[SECRET_ANNOTATION],
      labels,
      ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name, uid }],
    },
    immutable: true,
    stringData: { [posix.basename(CREDENTIAL_FILE)]: credential },
  };
}

function seccompOf({ isolation, kubernetes: { seccomp_profile } }: KubernetesSettings) {
  if (isolation === 'none') return { type: 'RuntimeDefault' };
  return seccomp_profile === 'unconfined'
    ? { type: 'Unconfined' }
    : { type: 'Localhost', localhostProfile: seccomp_profile };
}

function resourcesOf({ kubernetes, browser }: KubernetesSettings) {
  const amounts = (cores: number, bytes: number) => ({ cpu: `${Math.round(cores * 1000)}m`, memory: String(bytes) });
  const { cpu_request, memory_request, max_cpus = browser.max_cpus } = kubernetes;
  return {
    requests: amounts(Math.min(cpu_request, max_cpus), Math.min(memory_request, browser.max_memory)),
    limits: amounts(max_cpus, browser.max_memory),
  };
}

/** A read-only file that the kubelet fills from one of the pod's annotations. */
const annotationVolume = (annotation: string, path: string) => ({
  downwardAPI: { items: [{ path, fieldRef: { fieldPath: `metadata.annotations['${annotation}']` } }] },
});

export function browserPod(settings: KubernetesSettings, hubId: string, spec: SandboxSpec, cluster: ClusterSpec) {
  const { kubernetes, browser } = settings;
  const { browserId, generation } = spec;
  const onDisk = (bytes: number) => ({ emptyDir: { sizeLimit: String(bytes) } });
  const inMemory = { emptyDir: { medium: 'Memory' } };
  const claim = { persistentVolumeClaim: { claimName: resourceName(browserId) } };
  // Unlike the pod's name, it is never used again: the last pod's Secret may not have been collected yet.
  const secretName = resourceName(newId(browserId));
  const volumes = [
    { name: 'profile', at: [IN_IMAGE.profile], ...(spec.throwAway ? onDisk(kubernetes.profile_size) : claim) },
    { name: 'temporary', at: [IN_IMAGE.temporary], ...onDisk(browser.max_memory) },
    { name: 'sockets', at: [IN_IMAGE.sockets], ...inMemory },
    { name: 'shared-memory', at: ['/dev/shm'], ...inMemory },
    { name: 'spec', at: [IN_IMAGE.fromHub], ...annotationVolume('wheelhouse.spec', 'spec.json') },
    { name: 'credential', at: [posix.dirname(CREDENTIAL_FILE)], secret: { secretName, defaultMode: 0o440 } },
    { name: 'policy', at: POLICY_FOLDERS, ...annotationVolume('wheelhouse.policy', 'wheelhouse.json') },
  ];
  const container = {
    name: 'browser',
    image: kubernetes.image,
    args: ['node', IN_IMAGE.worker, `${IN_IMAGE.fromHub}/spec.json`],
    env: Object.entries(workerEnvironment(`${IN_IMAGE.temporary}/scratch`)).map(([name, value]) => ({ name, value })),
    ports: [{ name: 'worker', containerPort: WORKER_LISTENER_PORT }],
    resources: resourcesOf(settings),
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
      seccompProfile: seccompOf(settings),
    },
    volumeMounts: volumes.flatMap(({ name, at }) => at.map((mountPath) => ({ name, mountPath }))),
  };
  return {
    metadata: {
      name: resourceName(browserId),
      labels: { ...labelsOf(settings, browserId), [LABELS.hub]: hubId, [LABELS.generation]: String(generation) },
      annotations: {
        // The Cluster Autoscaler never removes a node whose pod has no controller, unless told that it may.
        'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true',
        ...kubernetes.pod_annotations,
        [SECRET_ANNOTATION]: secretName,
        'wheelhouse.spec': JSON.stringify({ ...workerSpecInImage(settings, spec), cluster }),
        'wheelhouse.policy': JSON.stringify(chromiumPolicy(spec.caCertificates)),
      },
    },
    spec: {
      // Only the hub may start a worker again, since each start needs a new generation and new refs.
      restartPolicy: 'Never',
      terminationGracePeriodSeconds: 15,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      securityContext: {
        runAsNonRoot: true,
        runAsUser: UID,
        runAsGroup: UID,
        fsGroup: UID,
        fsGroupChangePolicy: 'OnRootMismatch',
        seccompProfile: { type: 'RuntimeDefault' },
      },
      imagePullSecrets: kubernetes.image_pull_secret && [{ name: kubernetes.image_pull_secret }],
      nodeSelector: kubernetes.node_selector,
      tolerations: kubernetes.tolerations,
      runtimeClassName: kubernetes.runtime_class,
      containers: [container],
      volumes: volumes.map(({ at: _, ...volume }) => volume),
    },
  };
}
