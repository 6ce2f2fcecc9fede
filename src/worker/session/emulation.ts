import { z } from 'zod';
import { mediaShape } from '../../protocol/commands/actions.ts';
import { tabConditionsShape } from '../../protocol/commands/emulation.ts';

const size = z.object({ width: z.number(), height: z.number() });

/** What a tab emulates. It is saved with the tab, so that it can be applied again after a sleep or a crash. */
export const emulationSchema = z.object({
  /** With `device`, these two are set together. `null` is the browser's own. */
  viewport: size.nullable().optional(),
  device: z.string().nullable().optional(),
  media: z.object(mediaShape).optional(),
  ...tabConditionsShape,
});
export type Emulation = z.infer<typeof emulationSchema>;
