import { expect, test } from 'vitest';
import { settingsSchema } from '../../config/settings.ts';
import { browserPod } from './manifests.ts';

const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const SPEC = { browserId: 'br_a', generation: 1, browserType: 'chromium', caCertificates: [] };
const podWith = (kubernetes) => browserPod(settingsSchema.parse({ kubernetes }), 'hub', SPEC, {});

test('an autoscaler may evict a pod, unless an annotation says otherwise', () => {
  expect(podWith({}).metadata.annotations[SAFE_TO_EVICT]).toBe('true');
  expect(podWith({ pod_annotations: { [SAFE_TO_EVICT]: false } }).metadata.annotations[SAFE_TO_EVICT]).toBe('false');
  expect(() => podWith({ pod_annotations: { 'wheelhouse.spec': '{}' } })).toThrow("the hub's own");
});

test('tolerations get the types that Kubernetes wants, and a misspelt key is refused', () => {
  const { tolerations } = podWith({ tolerations: [{ key: 'spot', value: true, tolerationSeconds: '60' }] }).spec;
  expect(tolerations).toEqual([{ key: 'spot', value: 'true', tolerationSeconds: 60 }]);
  expect(() => podWith({ tolerations: [{ tolerationSecond: 60 }] })).toThrow('tolerationSecond');
});
