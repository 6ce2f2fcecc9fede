import { z } from 'zod';
import { defineCommand } from '../command.ts';
import { stagedSchema } from './files.ts';

export const sendCdp = defineCommand({
  name: 'cdp.send',
  params: z.object({
    method: z.string(),
    params: z.record(z.string(), z.unknown()),
    target: z.enum(['tab', 'browser']),
    /** A longer JSON result is written to a staged file instead. */
    maxCharacters: z.number(),
  }),
  result: z.union([z.object({ json: z.string() }), stagedSchema]),
  unmasked: true,
});
