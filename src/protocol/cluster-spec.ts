import { z } from 'zod';

/** Extra start-up data for a worker in a pod. Many can read a pod's spec, so this holds no secret. */
export const clusterSpecSchema = z.object({
  hubHost: z.string(),
  hubPort: z.number().int(),
  /** Where the pod's Secret is mounted. */
  credentialFile: z.string(),
  acceptOpenNetwork: z.boolean(),
});
export type ClusterSpec = z.infer<typeof clusterSpecSchema>;
