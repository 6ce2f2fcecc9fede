import { expect, test } from 'vitest';
import { describePodProblem, isPodAlive } from './pods.ts';

const container = (phase, state) => ({ phase, containerStatuses: [{ state }] });
const unscheduled = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: '0/2 nodes' };

test.each([
  [container('Running', { running: {} }), true, undefined],
  [{ phase: 'Pending', conditions: [unscheduled] }, true, 'kubernetes: Unschedulable: 0/2 nodes'],
  [container('Pending', { waiting: { reason: 'ContainerCreating' } }), true, 'kubernetes: ContainerCreating'],
  [container('Pending', { waiting: { reason: 'ImagePullBackOff' } }), false, 'kubernetes: ImagePullBackOff'],
  [container('Pending', { waiting: { reason: 'CreateContainerError' } }), true, 'kubernetes: CreateContainerError'],
  [container('Running', { terminated: { reason: 'OOMKilled' } }), false, 'kubernetes: OOMKilled'],
  // The worker's own last line says more.
  [container('Failed', { terminated: { reason: 'Error' } }), false, undefined],
  [{ phase: 'Failed', reason: 'Evicted', message: 'Low on disk' }, false, 'kubernetes: Evicted: Low on disk'],
])('reports whether a pod is alive, and its problem, for the status %j', (status, living, trouble) => {
  const pod = { metadata: {}, spec: {}, status };
  expect([isPodAlive(pod), describePodProblem(pod)]).toEqual([living, trouble]);
});
