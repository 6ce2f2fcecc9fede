import { z } from 'zod';
import { text } from '../values.ts';

export const notifySection = z.strictObject({
  webhook_url: z
    .url({ protocol: /^https?$/, error: 'Use an http:// or https:// address' })
    .refine((url) => !/^https?:\/\/[^/]*@/.test(url), 'Leave the user and password out of the address')
    .optional()
    .describe('Gets a POST for each request to a person and for repeated failures; a Slack incoming webhook works'),
  webhook_secret: text.optional().describe('Signs each POST; by default the text of `webhook.key` in the data folder'),
});
