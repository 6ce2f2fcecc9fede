import { WheelhouseError } from '../../base/errors.ts';
import { pause } from '../../base/waiting.ts';
import type { Sandbox } from '../runtime.ts';
import type { Api } from './api.ts';
import {
  type CreatedPod,
  credentialSecret,
  type KubernetesSettings,
  LABELS,
  profileClaim,
  resourceName,
} from './manifests.ts';

interface Metadata {
  name: string;
  uid: string;
  labels?: Record<string, string>;
  /** Set once it is being deleted, to the end of its grace period. */
  deletionTimestamp?: string;
}

interface Reason {
  reason?: string;
  message?: string;
}

export interface Pod {
  metadata: Metadata;
  spec: { nodeName?: string };
  status: Reason & {
    phase: 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Unknown';
    podIP?: string;
    conditions?: (Reason & { type: string; status: string })[];
    containerStatuses?: { state: { waiting?: Reason; terminated?: Reason } }[];
  };
}

export const POLL_MS = 200;
const GRACE_SECONDS = 5;
// A kubelet that has not confirmed a pod's end this long after its grace period is probably out of reach.
const CONFIRMATION_MS = 20_000;
const CLAIM_REMOVAL_MS = 60_000;
const LOG_TIMEOUT_MS = 5000;
const ONLY_METADATA = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
// CreateContainerError is not among these: the kubelet tries again, and a new node gets its seccomp profile late.
const NO_IMAGE = /^(ImagePullBackOff|ErrImageNeverPull|InvalidImageName)$/;

export const sandboxOf = ({ labels = {} }: Metadata): Sandbox => ({
  browserId: labels[LABELS.browser] ?? '',
  generation: Number(labels[LABELS.generation]),
});

/** Whether the pod is running or starting, as far as the API server knows. On a lost node that stays true for minutes. */
export function isPodAlive({ metadata, status }: Pod): boolean {
  const { waiting, terminated } = status.containerStatuses?.[0]?.state ?? {};
  const ended = status.phase === 'Succeeded' || status.phase === 'Failed' || terminated !== undefined;
  return !ended && !metadata.deletionTimestamp && !NO_IMAGE.test(waiting?.reason ?? '');
}

/** What the cluster knows and the worker's log cannot: no node, no image, evicted, out of memory. */
export function describePodProblem({ status }: Pod): string | undefined {
  const { waiting, terminated } = status.containerStatuses?.[0]?.state ?? {};
  const unscheduled = status.conditions?.find((each) => each.type === 'PodScheduled' && each.status === 'False');
  const killed = /^(Completed|Error)$/.test(terminated?.reason ?? '') ? undefined : terminated;
  const { reason, message } = [status, unscheduled, waiting, killed].find((each) => each?.reason) ?? {};
  return reason && `kubernetes: ${[reason, message].filter(Boolean).join(': ')}`;
}

function terminationUnconfirmed({ metadata, spec }: Pod): WheelhouseError {
  return new WheelhouseError(
    'unavailable',
    `Node ${spec.nodeName} has not confirmed that the pod ${metadata.name} ended, so its profile may still be in use.`,
    {
      next: 'The browser starts again once that node is back, or an admin has deleted it or marked it out of service.',
    },
  );
}

/** One hub's pods and claims. */
export function createPods(api: Api, settings: KubernetesSettings, hubId: () => string) {
  const pods = `/api/v1/namespaces/${settings.kubernetes.namespace}/pods`;
  const claims = `/api/v1/namespaces/${settings.kubernetes.namespace}/persistentvolumeclaims`;
  const secrets = `/api/v1/namespaces/${settings.kubernetes.namespace}/secrets`;
  const named = (browserId: string) =>
    api.json<Pod>('GET', `${pods}/${resourceName(browserId)}`, { ignoreStatus: 404 });

  async function find(browserId: string): Promise<Pod | undefined> {
    const pod = await named(browserId);
    return pod?.metadata.labels?.[LABELS.hub] === hubId() ? pod : undefined;
  }

  return {
    find,

    /** Includes terminating pods, since they may still be running. */
    async list(): Promise<Sandbox[]> {
      const found: Sandbox[] = [];
      const query = new URLSearchParams({
        labelSelector: `${LABELS.hub}=${hubId()}`,
        fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
        limit: '500',
      });
      type Page = { metadata: { continue?: string }; items: { metadata: Metadata }[] | null };
      do {
        const page = await api.json<Page>('GET', `${pods}?${query}`, { accept: ONLY_METADATA });
        found.push(...(page?.items ?? []).map(({ metadata }) => sandboxOf(metadata)));
        query.set('continue', page?.metadata.continue ?? '');
      } while (query.get('continue'));
      return found;
    },

    /** The pod comes first, since its Secret names it as the owner. The kubelet waits for the Secret. */
    async create(body: unknown, credential: string): Promise<void> {
      const pod = await api.json<CreatedPod>('POST', pods, { body });
      if (pod) await api.send('POST', secrets, { body: credentialSecret(pod, credential) });
    },

    /** Never a forced deletion: the profile is free only once the kubelet confirms that the pod has ended. */
    async remove(pod: Pod): Promise<void> {
      const { name, uid, deletionTimestamp } = pod.metadata;
      const body = { gracePeriodSeconds: GRACE_SECONDS, preconditions: { uid } };
      if (!deletionTimestamp) await api.send('DELETE', `${pods}/${name}`, { body, ignoreStatus: 404 });
      const dueAt = deletionTimestamp ? Date.parse(deletionTimestamp) : Date.now() + GRACE_SECONDS * 1000;
      while ((await named(sandboxOf(pod.metadata).browserId))?.metadata.uid === uid) {
        if (Date.now() > dueAt + CONFIRMATION_MS) throw terminationUnconfirmed(pod);
        await pause(POLL_MS);
      }
    },

    /** The log comes from the node, so a pod that has not started, or whose node is lost, has none. */
    async output(pod: Pod, lines: number): Promise<string[]> {
      const path = `${pods}/${pod.metadata.name}/log?tailLines=${lines}`;
      const log = await api.send('GET', path, { timeoutMs: LOG_TIMEOUT_MS }).catch(() => '');
      return [...(log ?? '').split('\n'), describePodProblem(pod) ?? ''].filter(Boolean);
    },

    async ensureClaim(browserId: string): Promise<void> {
      for (const giveUpAt = Date.now() + CLAIM_REMOVAL_MS; Date.now() < giveUpAt; await pause(POLL_MS)) {
        const claim = await api.json<{ metadata: Metadata }>('GET', `${claims}/${resourceName(browserId)}`, {
          ignoreStatus: 404,
        });
        if (!claim) await api.send('POST', claims, { body: profileClaim(settings, browserId) });
        if (!claim?.metadata.deletionTimestamp) return;
      }
      throw new WheelhouseError('unavailable', `The volume claim ${resourceName(browserId)} is still being deleted.`, {
        next: 'See what holds it with `kubectl describe pvc`.',
      });
    },

    removeClaim: (browserId: string) =>
      api.send('DELETE', `${claims}/${resourceName(browserId)}`, { ignoreStatus: 404 }),
  };
}
