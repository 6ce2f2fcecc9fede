import { z } from 'zod';

/** The hooks in a page report through `console.debug`, which reaches the worker from every frame and adds no global. */
export const SIGNAL_PREFIX = 'wheelhouse-signal:';

/** A page can send these too, so they only ever make an action wait a little, or add a fixed line to its reply. */
export const signalSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('asked'), id: z.string().max(50) }),
  z.object({ type: z.literal('settled'), id: z.string().max(50) }),
  z.object({ type: z.literal('refused'), what: z.enum(['location', 'notifications', 'permission']) }),
  z.object({ type: z.literal('printed'), html: z.string(), title: z.string() }),
]);
export type Signal = z.infer<typeof signalSchema>;

export function parseSignal(text: string): Signal | undefined {
  if (!text.startsWith(SIGNAL_PREFIX)) return undefined;
  try {
    return signalSchema.parse(JSON.parse(text.slice(SIGNAL_PREFIX.length)));
  } catch {
    return undefined;
  }
}
