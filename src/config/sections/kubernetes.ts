import { z } from 'zod';
import { flag, size, text, whole } from '../values.ts';

const name = text.regex(/^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/, 'Use up to 63 lower-case letters, digits and dashes');
const cores = z.coerce.number('Use a number such as 2 or 0.5').min(0.01, 'Use at least 0.01');
// Kubernetes takes only text here, and YAML reads `true` and `8080` as something else.
const scalar = z.union([z.string(), z.number(), z.boolean()], 'Use text').transform(String);
const labels = z.record(z.string(), scalar);
const annotations = labels.refine(
  (given) => !Object.keys(given).some((key) => key.startsWith('wheelhouse.') && !key.includes('/')),
  "Annotations that start with `wheelhouse.` are the hub's own. Use another name",
);
const toleration = z.record(z.string(), z.unknown()).pipe(
  z
    .strictObject({
      key: z.string(),
      operator: z.string(),
      value: scalar,
      effect: z.string(),
      tolerationSeconds: whole(0, Number.MAX_SAFE_INTEGER),
    })
    .partial(),
);

export const kubernetesSection = z.strictObject({
  api_url: z
    .url({ protocol: /^https$/, error: 'Use an address such as https://10.96.0.1' })
    .optional()
    .describe("The API server, in place of the one that the hub's pod is told of"),
  credentials_folder: text
    .prefault('/var/run/secrets/kubernetes.io/serviceaccount')
    .describe("Holds a service account's `token`, and the cluster's `ca.crt`"),
  namespace: name.prefault('default').describe("Where browsers' pods and volume claims are made"),
  instance: name.prefault('wheelhouse').describe('Their `app.kubernetes.io/instance` label, for the NetworkPolicy'),
  hub_address: text
    .regex(/^(\[[\da-f:]+\]|[\w.-]+):\d+$/i, 'Use HOST:PORT, such as 10.96.0.80:8932')
    .optional()
    .describe("The `host:port` at which pods reach any replica's `egress_port`"),
  egress_port: whole(0, 65_534)
    .prefault(8932)
    .describe("Takes pods' web traffic. The next port up is the one that the NetworkPolicy must close"),
  accept_open_network: flag.prefault(false).describe('Start browsers even where the NetworkPolicy is not enforced'),
  image: text.prefault('wheelhouse:local').describe('The image of each browser, built from `deploy/Dockerfile`'),
  image_pull_secret: name.optional().describe('The secret with which nodes pull that image'),
  seccomp_profile: text
    .prefault('wheelhouse/seccomp.json')
    .describe("Where `deploy/seccomp.json` lies in each kubelet's seccomp folder, or `unconfined`"),
  storage_class: name.optional().describe("Of profiles' volume claims, in place of the cluster's default"),
  profile_size: size.prefault('1GB').describe('What each profile claims. It also caps `browser.max_profile_size`'),
  cpu_request: cores.prefault(0.1).describe('Processor cores set aside for each browser'),
  memory_request: size.prefault('512MB').describe('Memory set aside for each browser'),
  max_cpus: cores.optional().describe('Processor cores per browser, in place of `browser.max_cpus`'),
  node_selector: labels.prefault({}).describe('Labels of the nodes that may run browsers'),
  tolerations: z.array(toleration).prefault([]).describe("Taints that browsers' pods tolerate, written as in a pod"),
  pod_annotations: annotations.prefault({}).describe("Annotations of browsers' pods, laid over the defaults"),
  runtime_class: name.optional().describe("The RuntimeClass of browsers' pods"),
});
