import { z } from 'zod';

/** What a worker in a pod is told besides. It is no secret: the worker learns its credential from the first knock. */
export const doorSpecSchema = z.object({
  hubHost: z.string(),
  hubPort: z.number().int(),
  credentialDigest: z.string(),
  acceptOpenNetwork: z.boolean(),
});
export type DoorSpec = z.infer<typeof doorSpecSchema>;
